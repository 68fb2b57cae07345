/* The booster's own thread, which gives the policy its looks at memory. */
#ifndef UMSCOPE_GUEST_BOOST_RUNTIME_SWEEPER_H
#define UMSCOPE_GUEST_BOOST_RUNTIME_SWEEPER_H

/* Starts the helper threads too. */
void sweeper_start(void);

#endif
