/* Names that tell rows apart. The stacks and symbols are shaped like those of real programs. */
#include "trace/made_trace.h"

#include <stdlib.h>

#include "trace/record/demangle.h"
#include "trace/record/own_frames.h"
#include "trace/replay/short_name.h"

struct frame {
    const char *function, *file;
    uint32_t line;
    uint64_t offset;
};

#define STACK(...) add_stack((const struct frame[]){__VA_ARGS__, {.function = NULL}})
#define AT(its_function, its_file, its_line)       \
    {                                              \
        its_function, its_file, its_line, its_line \
    }
#define MAIN AT("main", "main.cpp", 9)

static uint64_t add_stack(const struct frame *frames)
{
    static uint64_t site;
    for (site++; frames->function; frames++)
        ADD(FRAME, .as.frame = {.site = site, .offset = frames->offset, .line = frames->line},
            .text = {frames->function, frames->file, "program"});
    return site;
}

static void allocate_at(uint64_t site)
{
    uint64_t address = BASE + made.ordinals * BLOCK;
    ADD(ALLOCATION,
        .as.allocation = {++made.now, address, BLOCK, site, .ordinal = ++made.ordinals});
}

/* `wanted` has the text under `key` of each row, each followed by '|'. */
static void assert_rows(const json_t *rows, const char *key, const char *wanted)
{
    char *found = NULL;
    JSON_FOR_EACH (row, rows)
        must_append(&found, "%s|", get_text(row, key, "?"));
    assert_string_equal(text_or(found, ""), wanted);
    free(found);
}

static void assert_table(const char *table, const char *key, const char *wanted)
{
    json_t *summary = finish_trace(0, 0);
    assert_rows(get(summary, table), key, wanted);
    json_decref(summary);
}

TEST(a_container_is_named_by_its_users)
{
    begin_trace(LEVEL_FAULTS, PAGE);
    for (uint32_t line = 31; line <= 32; line++)
        allocate_at(STACK(AT("grow", "list.hh", 119), AT("reserve", "bin.hh", 24),
                          AT("Store::Store", "store.cc", line), MAIN));
    allocate_at(
        STACK(AT("Buffer", "buffer.h", 90), AT("(anonymous namespace)::step", "step.cc", 5)));
    allocate_at(STACK(AT("Buffer", "buffer.h", 91), MAIN));
    assert_table("allocation_sites", "site",
                 "Store (store.cc:31)|Store (store.cc:32)|step (step.cc:5)|main (main.cpp:9)|");
}

TEST(members_of_one_constructor_are_numbered_in_order)
{
    begin_trace(LEVEL_FAULTS, PAGE);
    for (uint64_t offset = 16; offset <= 32; offset += 16)
        allocate_at(STACK(AT("Grid", "grid.h", 12), {"fields::fields", "fields.cpp", 4, offset}));
    assert_table("allocation_sites", "site",
                 "fields (fields.cpp:4), call 1|fields (fields.cpp:4), call 2|");
}

TEST(one_line_with_several_callers_says_from_where)
{
    begin_trace(LEVEL_FAULTS, PAGE);
    for (uint32_t line = 7; line <= 8; line++)
        allocate_at(
            STACK(AT("sum", "sum.cpp", 69), AT("run", "run.cpp", 3), AT("main", "m.cpp", line)));
    assert_table("allocation_sites", "site",
                 "sum (sum.cpp:69) from m.cpp:7|sum (sum.cpp:69) from m.cpp:8|");
}

TEST(a_program_that_lives_in_headers_keeps_its_lines)
{
    begin_trace(LEVEL_FAULTS, PAGE);
    for (uint32_t line = 10; line <= 11; line++)
        allocate_at(STACK(AT("set_up", "solver.cuh", line), MAIN));
    assert_table("allocation_sites", "site", "set_up (solver.cuh:10)|set_up (solver.cuh:11)|");

    begin_trace(LEVEL_FAULTS, PAGE);
    for (uint32_t line = 10; line <= 11; line++)
        allocate_at(STACK(AT("set_up", "solver.cuh", line), MAIN));
    allocate_at(STACK(AT("set_up", "solver.cuh", 10), AT("again", "main.cpp", 2)));
    assert_table("allocation_sites", "site",
                 "main (main.cpp:9) via solver.cuh:10|main (main.cpp:9) via solver.cuh:11|"
                 "again (main.cpp:2)|");
}

TEST(a_cpu_fault_in_an_operator_goes_to_the_line_that_uses_it)
{
    begin_trace(LEVEL_FAULTS, PAGE);
    allocate(ALLOCATOR_MANAGED, BASE, BLOCK);
    for (uint32_t line = 25; line <= 27; line++)
        add_event((struct event){.kind = EVENT_CPU_FAULT,
                                 .address = BASE,
                                 .pc = STACK(AT("operator=", "vector.hh", line), MAIN)});
    assert_table("cpu_fault_sites", "name", "main (main.cpp:9)|");
}

TEST(buffers_that_one_line_named_go_by_their_names)
{
    begin_trace(LEVEL_FAULTS, PAGE);
    allocate(ALLOCATOR_MANAGED, BASE, BLOCK);
    uint64_t site = STACK(AT("main", "train.py", 27));
    const char *names[] = {"weight", "bias"};
    for (uint64_t i = 0; i < 2; i++) {
        ADD(PART,
            .as.part = {.time = ++made.now, .address = BASE + i * MIB, .bytes = MIB, .site = site},
            .text = {names[i]});
        cpu_fault(BASE + i * MIB, ACCESS_WRITE);
    }
    json_t *summary = finish_trace(0, 0);
    size_t found = 0;
    JSON_FOR_EACH (row, get(summary, "allocation_sites"))
        found += text_index(names, 2, get_text(row, "site", "")) >= 0;
    assert_int_equal(found, 2);
    json_decref(summary);
}

TEST(the_lines_that_read_an_array_back_do_not_split_it)
{
    begin_trace(LEVEL_FAULTS, PAGE);
    allocate(ALLOCATOR_MANAGED, BASE, 8 * BLOCK);
    run_kernel("fill", 0, 48 * (100 * MICROSECOND));
    walk(gpu_fault, BASE, 8 * BLOCK, ACCESS_WRITE);
    for (uint32_t block = 0; block < 8; block++)
        add_event((struct event){.kind = EVENT_CPU_FAULT,
                                 .address = BASE + block * BLOCK,
                                 .pc = STACK(AT("main", "save.py", block ? 56 : 55))});
    json_t *summary = finish_trace(0, 0);
    assert_null(get(allocation_of(summary, 1), "stretches"));
    json_decref(summary);
}

/* Each is shorter than the one before, so that the rows keep their order. */
static void assert_kernels(const char *const *names, const char *wanted)
{
    begin_trace(LEVEL_FAULTS, PAGE);
    for (int64_t time = 100; *names; names++, made.now += time--)
        run_kernel(*names, 0, time);
    assert_table("kernels", "short_name", wanted);
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(kernels_keep_the_arguments_that_differ)
{
    assert_kernels(NAMES("void ns::each<4, ns::Fill<float>, ns::Pack<1> >(int, ns::Fill<float>)",
                         "void ns::each<4, ns::Fill<bool>, ns::Pack<1> >(int, ns::Fill<bool>)",
                         "void ns::each<4, ns::(anonymous namespace)::Add<float> >(int)",
                         "void ns::(anonymous namespace)::alone<float>(float*)", "scale(float*)",
                         "scale(int*)", "a::same(int)", "b::same(int)"),
                   "each<Fill, float>|each<Fill, bool>|each<Add>|alone|scale(float)|scale(int)|"
                   "same|same [2]|");
}

TEST(a_generated_name_loses_its_end_and_never_its_middle)
{
#define GEMM "gemm_f32f32_f32f32_f32_transposed_normal_tilesize"
    assert_kernels(NAMES(GEMM "32_stage3_warps_aligned", GEMM "64_stage3_warps_aligned",
                         GEMM "64_stage4_warps_aligned"),
                   GEMM "32...|" GEMM "64_stage3...|" GEMM "64_stage4...|");
}

TEST(a_lambdas_kernel_is_named_by_the_function_that_holds_it)
{
    char *parameters = must_strdup("int");
    while (strlen(parameters) < 2000)
        must_append(&parameters, ", ns::Buffer<double>&");
    char *lengthy = must_format("void ns::run<advect(%s)::{lambda(int)#7}>(int)", parameters);
    const char *nested = "void each<wrap<ns::gelu(It&)::{lambda()#1}::operator()() "
                         "const::{lambda(float)#1}>(It&)::{lambda(int)#1}>(int)";
    assert_kernels(NAMES(lengthy, "void each<main::{lambda(int, int)#2}>(main::{lambda(int)#2})",
                         nested, "void each<Sum<int>::operator()(It&) const::$_3>(int)"),
                   "advect, lambda 7|main, lambda 2|gelu, lambda 1|Sum, lambda 3|");
    free(lengthy);
    free(parameters);

    begin_trace(LEVEL_FAULTS, PAGE);
    for (uint32_t line = 1; line <= 2; line++) {
        char *name = must_format("void run<fill(int)::{lambda(int)#%u}>(int)", line);
        run_kernel(name, STACK(AT("launch<>", "launch.h", 20), AT("fill", "fill.cpp", line)),
                   9 - line);
        free(name);
    }
    assert_table("kernels", "short_name", "fill (fill.cpp:1)|fill (fill.cpp:2)|");
}

static void run_for_a_while(const char *name, uint64_t site, bool faults)
{
    run_kernel(name, site, MILLISECOND);
    if (faults)
        gpu_fault(BASE, ACCESS_READ);
    made.now += 2 * MILLISECOND;
}

TEST(a_shared_kernels_faults_go_to_the_line_of_their_own_launch)
{
    begin_trace(LEVEL_FAULTS, PAGE);
    allocate(ALLOCATOR_MANAGED, BASE, BLOCK);
    uint64_t up = STACK(AT("forward", "model.py", 30)), down = STACK(AT("forward", "model.py", 34));
    for (int round = 0; round < 3; round++) { /* only the first has stacks */
        run_for_a_while("norm", 0, false);
        run_for_a_while("gemm", round ? 0 : up, round == 2);
        run_for_a_while("gelu", 0, false);
        run_for_a_while("gemm", round ? 0 : down, false);
    }
    run_for_a_while("other", 0, false);
    run_for_a_while("gemm", 0, false);
    json_t *summary = finish_trace(0, 0), *gemm = find_named(get(summary, "kernels"), "gemm");
    json_t *sites = get(gemm, "launch_sites");
    assert_string_equal(get_text(gemm, "launched_at", ""), "forward (model.py:30)");
    assert_rows(sites, "site", "forward (model.py:30)|forward (model.py:34)|?|");
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(get_count(json_array_get(sites, i), "launches"), i < 2 ? 3 : 1);
        assert_int_equal(get_count(json_array_get(sites, i), "gpu_fault_instances"), i == 0);
    }
    json_decref(summary);
}

TEST(functions_lose_templates_and_namespaces)
{
    const char *cases[][2] = {
        {"void ns::Grid<std::pair<int, int> >::fill<float>", "fill"},
        {"(anonymous namespace)::set_up", "set_up"},
        {"Grid::~Grid", "~Grid"},
        {"Vector::operator<<", "operator<<"},
        {"Managed::operator new", "operator new"},
        {"run(int)::{lambda(int)#1}::operator()", "lambda in run"},
        {"Functor::operator()", "operator()"},
        {"<module>", "<module>"},
        {"fill.constprop.0", "fill.constprop.0"},
        {"odd>(", "odd>("},
        {"", ""},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        char *brief = short_function_name(cases[i][0]);
        assert_string_equal(brief, cases[i][1]);
        free(brief);
    }
}

TEST(any_text_gives_a_name_that_is_no_longer_by_much)
{
    const char *pieces[] = {"a",          "::",   "<", ">", "(",      ")",
                            "::{lambda",  "::$_", "#", "}", " const", "operator",
                            "operator()", "\xc3", "1", " "};
    uint64_t seed = 3;
    for (int turn = 0; turn < 20000; turn++) {
        char *text = must_strdup("");
        for (uint64_t count = next_random(&seed) % 12; count > 0; count--)
            must_append(&text, "%s", pieces[next_random(&seed) % LENGTH_OF(pieces)]);
        size_t arguments;
        char *kernel = short_kernel_name(text, &arguments), *function = short_function_name(text);
        assert_true(arguments <= strlen(text) && !*kernel == !*text && !*function == !*text);
        assert_true(strlen(kernel) <= strlen(text) + strlen(SHORT_LAMBDA));
        free(function);
        free(kernel);
        free(text);
    }
}

TEST(a_static_kernel_loses_its_files_id)
{
    char *name = demangle("__nv_static_8__1f_a_cu__Z4warmv");
    assert_true(text_equal(name, "warm()") || text_equal(name, "_Z4warmv" /* no libstdc++ */));
    free(name);
    name = demangle("__nv_static_99_x");
    assert_string_equal(name, "__nv_static_99_x");
    free(name);
}

TEST(our_python_package_is_a_library_in_a_checkout_too)
{
    struct source_frame items[] = {
        {"give_names", "/src/umscope/python/umscope/_arrays.py", .module = "python"},
        {"main", "/src/umscope/examples/train.py", .module = "python"}};
    assert_int_equal(first_outside_libraries(&(struct source_frames){items, .count = 2}), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_container_is_named_by_its_users),
        cmocka_unit_test(members_of_one_constructor_are_numbered_in_order),
        cmocka_unit_test(one_line_with_several_callers_says_from_where),
        cmocka_unit_test(a_program_that_lives_in_headers_keeps_its_lines),
        cmocka_unit_test(a_cpu_fault_in_an_operator_goes_to_the_line_that_uses_it),
        cmocka_unit_test(buffers_that_one_line_named_go_by_their_names),
        cmocka_unit_test(the_lines_that_read_an_array_back_do_not_split_it),
        cmocka_unit_test(kernels_keep_the_arguments_that_differ),
        cmocka_unit_test(a_generated_name_loses_its_end_and_never_its_middle),
        cmocka_unit_test(a_lambdas_kernel_is_named_by_the_function_that_holds_it),
        cmocka_unit_test(a_shared_kernels_faults_go_to_the_line_of_their_own_launch),
        cmocka_unit_test(functions_lose_templates_and_namespaces),
        cmocka_unit_test(any_text_gives_a_name_that_is_no_longer_by_much),
        cmocka_unit_test(a_static_kernel_loses_its_files_id),
        cmocka_unit_test(our_python_package_is_a_library_in_a_checkout_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
