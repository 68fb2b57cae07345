render_sources += custom_target(
  'html_page',
  input: ['embed.py', 'report.html', 'report.css', 'main.js'],
  output: 'html_page.c',
  depfile: 'html_page.d',
  command: [python, '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
)
