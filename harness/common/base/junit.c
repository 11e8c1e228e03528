#include "base/junit.h"

#include "base/json.h"
#include "base/output.h"

#include <string.h>

/* XML has no way to write most control characters, or bytes that are not UTF-8. */
static void write_text(FILE *stream, const char *text)
{
    for (const char *next = sb_as_utf8(text ? text : ""); *next; next++) {
        if (strchr("<>&\"\n\t", *next))
            fprintf(stream, "&#%d;", *next);
        else
            fputc((unsigned char)*next < ' ' ? '?' : *next, stream);
    }
}

static void write_attribute(FILE *stream, const char *name, const char *value)
{
    fprintf(stream, " %s=\"", name);
    write_text(stream, value);
    fputc('"', stream);
}

static void open_group(FILE *stream, const char *tag, const char *name, const sb_junit_test *tests,
                       size_t count)
{
    size_t states[SB_JUNIT_SKIPPED + 1] = {0};
    double seconds = 0;
    for (size_t i = 0; i < count; i++) {
        states[tests[i].state]++;
        seconds += tests[i].seconds;
    }
    fprintf(stream, "<%s", tag);
    write_attribute(stream, "name", name);
    fprintf(
        stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
        count, states[SB_JUNIT_FAILED], states[SB_JUNIT_ERROR], states[SB_JUNIT_SKIPPED], seconds);
}

static void write_test(FILE *stream, const sb_junit_test *test)
{
    static const char *const tags[] = {[SB_JUNIT_PASSED] = "system-out",
                                       [SB_JUNIT_FAILED] = "failure",
                                       [SB_JUNIT_ERROR] = "error",
                                       [SB_JUNIT_SKIPPED] = "skipped"};
    fputs("  <testcase", stream);
    write_attribute(stream, "classname", test->suite);
    write_attribute(stream, "name", test->name);
    fprintf(stream, " time=\"%.3f\"><%s", test->seconds, tags[test->state]);
    if (test->state != SB_JUNIT_PASSED)
        write_attribute(stream, "message", test->message);
    fputc('>', stream);
    write_text(stream, test->details ? test->details : test->message);
    fprintf(stream, "</%s></testcase>\n", tags[test->state]);
}

bool sb_write_junit(const char *path, const char *title, const sb_junit_test *tests, size_t count,
                    sb_error *error)
{
    sb_output_file file;
    if (!sb_output_open(&file, path, error))
        return false;

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", file.stream);
    open_group(file.stream, "testsuites", title, tests, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(tests[end].suite, tests[first].suite) == 0)
            end++;
        open_group(file.stream, "testsuite", tests[first].suite, tests + first, end - first);
        for (size_t i = first; i < end; i++)
            write_test(file.stream, &tests[i]);
        fputs("</testsuite>\n", file.stream);
    }
    fputs("</testsuites>\n", file.stream);
    return sb_output_finish(&file, error);
}
