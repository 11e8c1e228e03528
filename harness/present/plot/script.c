#include "plot/script.h"

#include "base/json.h"
#include "base/names.h"
#include "base/output.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const char sb_plot_page[], sb_plot_lines[], sb_plot_dots[], sb_plot_bars[], sb_plot_cells[];

static const char *const templates[] = {[SB_LINES] = sb_plot_lines,
                                        [SB_DOTS] = sb_plot_dots,
                                        [SB_BARS] = sb_plot_bars,
                                        [SB_CELLS] = sb_plot_cells};
static const char *const drawing_names[] = {
    [SB_LINES] = "lines", [SB_DOTS] = "dots", [SB_BARS] = "bars", [SB_CELLS] = "cells"};
static const char *const role_names[] = {[SB_VALUES] = "values",
                                         [SB_GUIDE] = "guide",
                                         [SB_FAILURES] = "failures",
                                         [SB_SHIFTS] = "shifts"};

const char *const sb_format_spellings[] = {"svg", "png", "pdf", "txt|text|terminal|ascii", NULL};

/* gnuplot reads these pairs as markup even in plain text, or lets them break an SVG file. */
static bool starts_markup(const char *text)
{
    return strncmp(text, "&#", 2) == 0 || strncmp(text, "\\U", 2) == 0 ||
           strncmp(text, "]>", 2) == 0;
}

/* Whatever could end the string, run a command or expand a macro is written as an octal code. */
static void write_string(FILE *stream, const char *text)
{
    char *plain = sb_make_printable(sb_format("%.2000s", sb_as_utf8(text ? text : "")));
    putc('"', stream);
    bool is_coded = false;
    for (const char *letter = plain; *letter; letter++) {
        /* gnuplot 5 would take a digit for part of the code before it. */
        is_coded = strchr("\"'`\\@$#", *letter) || (is_coded && strchr("01234567", *letter));
        if (is_coded)
            fprintf(stream, "\\%03o", *letter);
        else
            putc(*letter, stream);
        if (starts_markup(letter))
            fputs("\u2060", stream); /* a joiner, which has no width */
    }
    putc('"', stream);
    free(plain);
}

static void write_text(FILE *stream, const char *name, const char *text)
{
    fprintf(stream, "%s = ", name);
    write_string(stream, text);
    putc('\n', stream);
}

/* gnuplot has no empty arrays. */
static void declare(FILE *stream, const char *count_name, size_t count, const char *const *arrays)
{
    fprintf(stream, "\n%s = %zu\n", count_name, count);
    for (; *arrays; arrays++)
        fprintf(stream, "array %s[%zu]%s", *arrays, count ? count : 1, arrays[1] ? "; " : "\n");
}

static void write_scale(FILE *stream, const char *name, const sb_scale *scale)
{
    const char *at = sb_intern_format("%s_at", name);
    const char *text = sb_intern_format("%s_text", name);
    declare(stream, sb_intern_format("%s_ticks", name), scale->tick_count,
            (const char *[]){at, text, NULL});
    for (size_t i = 0; i < scale->tick_count; i++) {
        fprintf(stream, "%s[%zu] = %.10g; %s[%zu]", at, i + 1, scale->ticks[i].at, text, i + 1);
        write_text(stream, "", scale->ticks[i].text);
    }
    write_text(stream, sb_intern_format("%s_label", name), scale->label);
    fprintf(stream, "%s_least = %#.10g; %s_most = %#.10g; %s_is_log = %d\n", name, scale->least,
            name, scale->most, name, scale->is_log);
}

static void write_series(FILE *stream, const sb_figure *figure)
{
    declare(stream, "series_count", figure->series_count,
            (const char *[]){"name", "colour", "marker", "dash", NULL});
    for (size_t i = 1; i <= figure->series_count; i++) {
        const sb_style *style = &figure->series[i - 1];
        fprintf(stream, "name[%zu] = ", i);
        write_string(stream, style->name);
        fprintf(stream, "; colour[%zu] = 0x%06x; marker[%zu] = %d; dash[%zu] = %d\n", i,
                style->colour, i, style->marker, i, style->dash);
    }
}

static void write_panels(FILE *stream, const sb_figure *figure)
{
    declare(stream, "panel_count", figure->panel_count,
            (const char *[]){"heading", "first_curve", "last_curve", NULL});
    size_t curve = 0;
    for (size_t i = 1; i <= figure->panel_count; i++) {
        fprintf(stream, "first_curve[%zu] = %zu; ", i, curve + 1);
        while (curve < figure->curve_count && figure->curves[curve].panel < i)
            curve++;
        fprintf(stream, "last_curve[%zu] = %zu; heading[%zu]", i, curve, i);
        write_text(stream, "", figure->headings[i - 1]);
    }

    declare(stream, "curve_count", figure->curve_count, (const char *[]){"series", "role", NULL});
    for (size_t i = 1; i <= figure->curve_count; i++)
        fprintf(stream, "series[%zu] = %zu; role[%zu] = \"%s\"\n", i,
                figure->curves[i - 1].series + 1, i, role_names[figure->curves[i - 1].role]);
}

static void write_commands(FILE *stream, const sb_figure *figure, sb_format_id format)
{
    fprintf(stream, "# Edit this, then redraw it with: gnuplot %s.gp\n", figure->name);
    fputs("set encoding utf8\n", stream);
    fprintf(stream, "if (!exists(\"format\")) { format = \"%s\" }  # svg, png, pdf or txt\n",
            sb_main_spelling(sb_format_spellings[format]));
    write_text(stream, "stem", figure->name);
    write_text(stream, "kind", figure->kind);
    write_text(stream, "drawing", drawing_names[figure->drawing]);
    write_text(stream, "main_title", figure->title);
    write_text(stream, "subtitle", figure->subtitle);
    write_series(stream, figure);
    write_scale(stream, "place", &figure->places);
    write_scale(stream, "value", &figure->values);
    fprintf(stream, "value_is_time = %d\n", figure->values.is_time);
    write_panels(stream, figure);
    fprintf(stream, "\n%s\n%s", sb_plot_page, templates[figure->drawing]);
}

static void write_data(FILE *stream, const sb_figure *figure)
{
    fputs("# One block a curve. Columns: place, value, low, high, text.\n", stream);
    for (const sb_curve *curve = figure->curves; curve < figure->curves + figure->curve_count;
         curve++) {
        fprintf(stream, "# panel %zu, %s of ", curve->panel + 1, role_names[curve->role]);
        write_string(stream, figure->series[curve->series].name);
        putc('\n', stream);
        for (const sb_dot *dot = curve->dots; dot < curve->dots + curve->dot_count; dot++) {
            const double numbers[] = {dot->place, dot->value, dot->low, dot->high};
            for (size_t i = 0; i < 4; i++) {
                if (isfinite(numbers[i]))
                    fprintf(stream, "%.*g\t", i == 0 ? 15 : 6, numbers[i]);
                else
                    fputs("NaN\t", stream);
            }
            write_string(stream, dot->text);
            putc('\n', stream);
        }
        fputs("\n\n", stream);
    }
}

bool sb_write_script(const sb_figure *figure, const char *folder, sb_format_id format,
                     sb_error *error)
{
    sb_output_file file;
    if (!sb_output_open(&file, sb_intern_format("%s/%s.dat", folder, figure->name), error))
        return false;
    write_data(file.stream, figure);
    if (!sb_output_finish(&file, error) ||
        !sb_output_open(&file, sb_intern_format("%s/%s.gp", folder, figure->name), error))
        return false;
    write_commands(file.stream, figure, format);
    return sb_output_finish(&file, error);
}
