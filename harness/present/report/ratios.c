#include "report/ratios.h"

#include "plot/rivals.h"

#include <math.h>

static void count_difference(sb_ratios *list, const char *difference)
{
    const size_t last = SB_LISTED_DIFFERENCES - 1;
    size_t place = 0;
    while (place < last && list->differences[place].text &&
           list->differences[place].text != difference)
        place++;
    list->differences[place].text = place < last ? difference : "other differences";
    list->differences[place].count++;
}

void sb_add_ratio(sb_ratios *list, const sb_point *ours, const sb_point *theirs)
{
    const double ratio = theirs->median_ns / ours->median_ns;
    if (list->count == 0 || ratio < list->least) {
        list->least = ratio;
        list->at_least = ours;
    }
    if (list->count == 0 || ratio > list->most) {
        list->most = ratio;
        list->at_most = ours;
    }
    list->count++;
    list->log_sum += log(ratio);
    if (sb_is_within_noise(ours, theirs))
        list->level++;
    else
        list->ahead += ratio > 1;
    const char *difference = sb_difference_of(ours, theirs);
    if (difference)
        count_difference(list, difference);
}

double sb_mean_ratio(const sb_ratios *list)
{
    return list->count ? exp(list->log_sum / (double)list->count) : NAN;
}

const char *sb_differences_text(const sb_ratios *list)
{
    char text[1024] = "";
    for (size_t i = 0; i < SB_LISTED_DIFFERENCES && list->differences[i].text; i++) {
        const size_t count = list->differences[i].count;
        SB_ADD_TEXT(text, "%s%s", i ? "; " : "", list->differences[i].text);
        if (count < list->count)
            SB_ADD_TEXT(text, " in %zu case%s", count, sb_plural(count));
    }
    return text[0] ? sb_intern_format(" (%s)", text) : "";
}
