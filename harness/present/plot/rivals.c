#include "plot/rivals.h"

#include "base/memory.h"
#include "results/parameters.h"
#include "show/noise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

sb_podium sb_podium_of(sb_points rivals)
{
    sb_podium podium = {0};
    for (size_t i = 0; i < rivals.count; i++) {
        const sb_point *point = rivals.items[i];
        if (sb_beats(point, podium.first))
            podium = (sb_podium){point, podium.first};
        else if (sb_beats(point, podium.second))
            podium.second = point;
    }
    podium.is_tie =
        podium.first && podium.second && sb_is_within_noise(podium.first, podium.second);
    return podium;
}

bool sb_is_within_noise(const sb_point *left, const sb_point *right)
{
    return sb_timings_tie(
        (sb_timing){left->median_ns, left->noise, left->is_on_gpu, left->least_ns},
        (sb_timing){right->median_ns, right->noise, right->is_on_gpu, right->least_ns});
}

const char *sb_difference_of(const sb_point *ours, const sb_point *theirs)
{
    return sb_work_difference(ours->work, theirs->work);
}

void sb_note_point(sb_caveats *caveats, const sb_point *point)
{
    char *text = caveats->text;
    if (point->failure)
        return;
    /* What holds for all the settings of a kernel is said once. */
    sb_append_work_caveats(text, sizeof caveats->text, sb_without_setting(point->series),
                           point->work);
    if (point->at[SB_BY_THREADS].size == 0 && point->work.threads > 1)
        sb_append_once(text, sizeof caveats->text, " Threaded kernels had %u threads.",
                       point->work.threads);
    if (point->failures)
        sb_append_once(text, sizeof caveats->text, " %s: %s.", point->series, point->failures);
}

/* Each name is kept as ", NAME", so that one that ends another is not taken for it. */
static void add_name(char *list, size_t size, const char *name)
{
    const size_t length = strlen(name);
    for (const char *found = list; (found = strstr(found, name)); found++) {
        if (found > list && found[-1] == ' ' && (!found[length] || found[length] == ','))
            return;
    }
    sb_append_text(list, size, ", %s", name);
}

void sb_note_ratio(sb_caveats *caveats, const sb_point *ours, const sb_point *theirs)
{
    if (!theirs || theirs->result_id == ours->result_id || isnan(ours->median_ns))
        return;
    sb_append_work_caveats(caveats->text, sizeof caveats->text, sb_without_setting(theirs->series),
                           theirs->work);
    const char *difference = sb_difference_of(ours, theirs);
    if (!difference)
        return;
    size_t place = 0;
    while (place < caveats->contrast_count && caveats->contrasts[place].difference != difference)
        place++;
    if (place == caveats->contrast_count)
        SB_APPEND(caveats->contrasts, caveats->contrast_count, (struct sb_contrast){difference});
    struct sb_contrast *contrast = &caveats->contrasts[place];
    add_name(contrast->ours, sizeof contrast->ours, ours->series);
    add_name(contrast->theirs, sizeof contrast->theirs, theirs->series);
}

const char *sb_finish_caveats(sb_caveats *caveats, const char *mark)
{
    char text[1024] = "";
    for (size_t i = 0; i < caveats->contrast_count; i++) {
        const struct sb_contrast *contrast = &caveats->contrasts[i];
        if (i == 0)
            SB_ADD_TEXT(text, " Work differs%s:", mark);
        SB_ADD_TEXT(text, " %s against %s: %s%s", contrast->ours + strlen(", "),
                    contrast->theirs + strlen(", "), contrast->difference,
                    i + 1 < caveats->contrast_count ? ";" : ".");
    }
    free(caveats->contrasts);
    return sb_intern_format("%s%s", text, caveats->text);
}
