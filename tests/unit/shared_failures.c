/* The gate's search, on real workers: this program serves as its own. */
#include "unit.h"

#include "base/files.h"
#include "base/memory.h"
#include "verify/regressions.h"
#include "worker/serve.h"

#include <stdlib.h>
#include <string.h>

static sb_catalogued_kernel load(sb_catalog *catalog, const char *name)
{
    const char *here = sb_folder_of(sb_program_path());
    const char *faulty = sb_intern_format("%s/../plugins/faulty.so", here);
    sb_error error;
    assert_true(sb_load_catalog(sb_intern_format("%s/../../lib/sortbench", here),
                                &(sb_strings){&faulty, 1}, catalog, &error));
    const sb_known_kernel *kernel = catalog->kernels;
    while (strcmp(kernel->name, name) != 0)
        kernel++;
    assert_true(sb_probe_backend(&catalog->backends[kernel->backend], &error));
    return (sb_catalogued_kernel){catalog, kernel};
}

static sb_regressions search(const char *candidate, const char *baseline, double seconds)
{
    sb_catalog catalogs[2];
    const sb_regression_search wanted = {load(&catalogs[0], candidate),
                                         load(&catalogs[1], baseline),
                                         .seed = 1,
                                         .seconds = seconds,
                                         .failures_folder =
                                             sb_intern_format("%s-failures", sb_program_path()),
                                         .replay_flags = " --plugin x.so"};
    sb_regressions found;
    sb_error error;
    assert_true(sb_find_regressions(&wanted, &found, &error));
    for (size_t i = 0; i < SB_COUNT(catalogs); i++)
        sb_catalog_free(&catalogs[i]);
    return found;
}

TEST(a_new_failure_is_found_past_those_of_the_baseline)
{
    const sb_regressions found = search("faulty/ignores-low-bits", "faulty/crashes", 20);
    assert_int_equal(found.count, 1);
    assert_non_null(strstr(found.items->case_name, "sort u32 1x2 "));
    assert_non_null(strstr(found.items->replay, "verify --plugin x.so --kernel faulty/ignores-"));
    assert_non_null(strstr(found.items->report, found.items->replay));
    free(found.items);
}

TEST(a_shared_failure_is_excused_even_if_it_is_rare)
{
    const char *const kernels[] = {"faulty/reverses", "faulty/races"};
    for (size_t i = 0; i < SB_COUNT(kernels); i++) {
        const sb_regressions found = search(kernels[i], kernels[i], 0.3);
        assert_int_equal(found.count, 0);
        assert_true(found.tried < found.planned);
    }
}

int main(int count, char **words)
{
    if (count == 3 && strcmp(words[1], SB_WORKER_FLAG) == 0)
        return sb_serve(words[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_failure_is_found_past_those_of_the_baseline),
        cmocka_unit_test(a_shared_failure_is_excused_even_if_it_is_rare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
