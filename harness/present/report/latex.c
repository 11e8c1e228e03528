#include "report/latex.h"

#include "base/json.h"
#include "base/memory.h"
#include "plot/kinds.h"
#include "plot/rivals.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* What fits on a page. */
enum { MOST_AXES = 4, MOST_KERNELS = 5, MOST_CASES = 40 };

static const char *escape_of(const char *letter, size_t *length)
{
    static const char *const escapes[][2] = {{"\\", "\\textbackslash{}"},
                                             {"^", "\\textasciicircum{}"},
                                             {"~", "\\textasciitilde{}"},
                                             {"<", "\\textless{}"},
                                             {">", "\\textgreater{}"},
                                             {"|", "\\textbar{}"},
                                             {"`", "\\textasciigrave{}"},
                                             {"'", "\\textquotesingle{}"},
                                             {"\"", "\\texttt{\\char34}"},
                                             {"[", "{[}"},
                                             {"*", "{*}"},
                                             {"--", "-{}"},
                                             {"\u00a0", "~"},
                                             {"µ", "$\\mu$"},
                                             {"×", "$\\times$"}};
    for (size_t i = 0; i < SB_COUNT(escapes); i++) {
        if (strncmp(letter, escapes[i][0], strlen(escapes[i][0])) == 0) {
            *length = *letter == '-' ? 1 : strlen(escapes[i][0]);
            return escapes[i][1];
        }
    }
    return NULL;
}

static void write_text(FILE *stream, const char *text)
{
    size_t length = 1;
    for (const char *letter = sb_as_utf8(text); *letter; letter += length) {
        length = 1;
        const char *escape = escape_of(letter, &length);
        if (escape)
            fputs(escape, stream);
        else if (iscntrl((unsigned char)*letter))
            putc(' ', stream);
        else
            fprintf(stream, "%s%c", strchr("#$%&_{}", *letter) ? "\\" : "", *letter);
    }
}

static void write_coordinate(FILE *stream, const sb_point *point, sb_by axis)
{
    const int64_t size = point->at[axis].size;
    if (!sb_is_size(axis))
        write_text(stream, point->at[axis].text);
    else if (size == 0 && axis == SB_BY_THREADS)
        fputs("all", stream);
    else if (size >= 10000 && (size & (size - 1)) == 0)
        fprintf(stream, "$2^{%d}$", __builtin_ctzll((uint64_t)size));
    else
        fputs(sb_size_text(size).text, stream);
}

typedef struct latex_table {
    const sb_easel *easel;
    FILE *stream;
    sb_axes varying;
    const sb_style *kernels;
    size_t kernel_count;
    sb_caveats caveats;
} latex_table;

static void write_result(latex_table *table, const sb_point *point, const sb_point *best,
                         const sb_point *baseline)
{
    FILE *stream = table->stream;
    if (point->failure) {
        fprintf(stream, "\\textit{%s}", point->failure);
        return;
    }
    const bool is_bold = best && !point->failures && sb_is_within_noise(point, best);
    fputs(is_bold ? "\\textbf{" : "", stream);
    write_text(stream, sb_time_text(point->median_ns));
    fputs(is_bold ? "}" : "", stream);
    sb_note_point(&table->caveats, point);
    if (baseline && baseline != point && (table->easel->request.baseline || !point->is_peer)) {
        write_text(stream, sb_intern_format(" (%s)", sb_ratio_label(point, baseline)));
        sb_note_ratio(&table->caveats, point, baseline);
    } else if (!baseline && best && point != best) {
        sb_note_ratio(&table->caveats, best, point);
    }
}

/* True if the case has a baseline. */
static bool write_case(latex_table *table, sb_points rivals)
{
    const sb_point *baseline = sb_baseline_of(table->easel, rivals.items[0]);
    const char *separator = "";
    for (sb_by axis = 0; axis < SB_BY_COUNT; axis++) {
        if (table->varying & SB_AXIS(axis)) {
            fputs(separator, table->stream);
            write_coordinate(table->stream, rivals.items[0], axis);
            separator = " & ";
        }
    }
    const sb_point *best = rivals.count > 1 ? sb_fastest_right(rivals) : NULL;
    for (size_t kernel = 0; kernel < table->kernel_count; kernel++) {
        size_t place = 0;
        while (place < rivals.count && rivals.items[place]->series != table->kernels[kernel].name)
            place++;
        fputs(" & ", table->stream);
        if (place < rivals.count)
            write_result(table, rivals.items[place], best, baseline);
        else
            fputs("--", table->stream);
    }
    fputs(" \\\\\n", table->stream);
    return baseline != NULL;
}

static void write_head(const latex_table *table)
{
    FILE *stream = table->stream;
    fputs("\\begin{table}\n\\centering\\small\n\\begin{tabular}{", stream);
    for (sb_by axis = 0; axis < SB_BY_COUNT; axis++)
        fputs(!(table->varying & SB_AXIS(axis)) ? "" : sb_is_size(axis) ? "r" : "l", stream);
    fprintf(stream, "*{%zu}{r}}\n\\hline\n", table->kernel_count);
    const char *separator = "";
    for (sb_by axis = 0; axis < SB_BY_COUNT; axis++) {
        if (table->varying & SB_AXIS(axis)) {
            fprintf(stream, "%s%s", separator, sb_by_name(axis));
            separator = " & ";
        }
    }
    for (size_t kernel = 0; kernel < table->kernel_count; kernel++) {
        fputs(" & ", stream);
        write_text(stream, table->kernels[kernel].name);
    }
    fputs(" \\\\\n\\hline\n", stream);
}

static void write_caption(latex_table *table, const sb_point *first, bool has_ratios)
{
    FILE *stream = table->stream;
    fputs("\\hline\n\\end{tabular}\n\\caption{Median time on ", stream);
    write_text(stream, first->at[SB_BY_DEVICE].text);
    const char *separator = ": ";
    for (sb_by axis = SB_BY_CACHE; axis < SB_BY_ITEMS; axis++) {
        if (table->varying & SB_AXIS(axis) || !sb_describe(first, SB_AXIS(axis), 0)[0])
            continue;
        fputs(separator, stream);
        if (sb_is_size(axis))
            fprintf(stream, "%s~=~", sb_by_name(axis));
        write_coordinate(stream, first, axis);
        separator = ", ";
    }
    fputs(". Bold is the fastest, or within its noise; -- did not run.", stream);
    if (has_ratios)
        write_text(stream, sb_intern_format(" In brackets, the speed-up over %s.",
                                            sb_baseline_name(table->easel)));
    write_text(stream, sb_finish_caveats(&table->caveats, " (*)"));
    fputs("}\n\\end{table}\n\n", stream);
}

/* Takes a page's worth of cases from `rest`. */
static void write_table(latex_table table, sb_points *rest)
{
    const sb_point *first = rest->items[0];
    bool has_ratios = false;
    write_head(&table);
    sb_points rivals;
    for (size_t row = 0; row < MOST_CASES && sb_next_group(rest, SB_CASE_AXES, &rivals); row++)
        has_ratios |= write_case(&table, rivals);
    write_caption(&table, first, has_ratios);
}

/* Where too many axes vary for a column each, the slowest get a table for each value. */
static sb_axes axes_of_a_table(sb_points points)
{
    const sb_axes varying = sb_varying_axes(points, SB_CASE_AXES);
    sb_axes held = SB_FILE_AXES;
    for (sb_by axis = 0; axis < SB_BY_ROWS && __builtin_popcount(varying & ~held) > MOST_AXES;
         axis++)
        held |= SB_AXIS(axis);
    return held;
}

static void write_tables(sb_easel *easel, sb_points group, FILE *stream, size_t *written)
{
    /* LaTeX holds back only so many floats. */
    enum { TABLES_BEFORE_A_BREAK = 16 };
    sb_figure legend = {0};
    sb_list_kernels(easel, NULL, group, &legend);
    const sb_axes varying = sb_varying_axes(group, SB_CASE_AXES);
    for (size_t first = 0; first < legend.series_count; first += MOST_KERNELS) {
        const latex_table table = {easel, stream, varying ? varying : SB_AXIS(SB_BY_N),
                                   legend.series + first,
                                   SB_MIN(legend.series_count - first, MOST_KERNELS)};
        for (sb_points cases = group; cases.count > 0;) {
            write_table(table, &cases);
            fputs(++*written % TABLES_BEFORE_A_BREAK ? "" : "\\clearpage\n\n", stream);
        }
    }
    sb_figure_free(&legend);
}

void sb_write_latex(sb_easel *easel, FILE *stream)
{
    const sb_points points = sb_copy_points(easel->points);
    sb_sort_points(points, SB_FILE_AXES);
    size_t written = 0;
    for (sb_points rest = points, file; sb_next_group(&rest, SB_FILE_AXES, &file);) {
        const sb_axes held = axes_of_a_table(file);
        for (sb_points group; sb_next_group(&file, held, &group);)
            write_tables(easel, group, stream, &written);
    }
    free(points.items);
}
