#include "results/traits.h"

#include "base/text.h"

#include <string.h>

const char *const sb_nan_rule_names[] = {[SB_NAN_LARGEST] = "largest",
                                         [SB_NAN_SMALLEST] = "smallest",
                                         [SB_NAN_LAST] = "last",
                                         [SB_NAN_BY_BITS] = "by-bits",
                                         [SB_NAN_UNDEFINED] = "undefined"};

sb_traits_text sb_describe_order_traits(const sb_traits *traits)
{
    sb_traits_text words;
    const bool has_nan_rule =
        traits->nan_rule > SB_NAN_LARGEST && traits->nan_rule <= SB_NAN_UNDEFINED;
    snprintf(words.text, sizeof words.text, "%s%s%s%s%s%s%s", has_nan_rule ? "nan=" : "",
             has_nan_rule ? sb_nan_rule_names[traits->nan_rule] : "", has_nan_rule ? " " : "",
             traits->zero_rule ? "zeros=signed " : "", traits->tie_rule ? "ties=any " : "",
             traits->flags & SB_TOPK_UNSORTED ? "topk=unsorted " : "",
             traits->flags & SB_WRITES_ONLY_INDICES ? "outputs=indices" : "");
    sb_trim(words.text);
    return words;
}

sb_traits sb_parse_order_traits(const char *text)
{
    sb_traits traits = {
        .zero_rule = strstr(text, "zeros=signed") ? SB_ZEROS_SIGNED : SB_ZEROS_EQUAL,
        .tie_rule = strstr(text, "ties=any") ? SB_TIES_ANY : SB_TIES_STABLE,
        .flags = strstr(text, "topk=unsorted") ? SB_TOPK_UNSORTED : 0,
    };
    for (uint32_t rule = SB_NAN_SMALLEST; rule <= SB_NAN_UNDEFINED; rule++) {
        if (strstr(text, sb_describe_order_traits(&(sb_traits){rule}).text))
            traits.nan_rule = rule;
    }
    return traits;
}
