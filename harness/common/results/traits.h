/* Traits in words. */
#ifndef SB_RESULTS_TRAITS_H
#define SB_RESULTS_TRAITS_H

#include <sortbench/plugin.h>

extern const char *const sb_nan_rule_names[];

typedef struct sb_traits_text {
    char text[96];
} sb_traits_text;

/* Such as "nan=by-bits ties=any". Empty for sortbench's own order. */
sb_traits_text sb_describe_order_traits(const sb_traits *traits);
/* Reads the order back from such words. */
sb_traits sb_parse_order_traits(const char *text);

#endif
