# Named rows of dots with whiskers. Failures are placed on x2, as shares of the width.

set xrange [value_least:value_most]
set x2range [0:1]
if (value_is_log) { set logscale x }
set xtics ("" value_least 1)
pixel(v) = panel_width * (value_is_log ? log(v / value_least) / log(value_most / value_least) : \
    (v - value_least) / (value_most - value_least))
last_pixel = -100
do for [i = 1:value_ticks] {
    if (pixel(value_at[i]) - last_pixel >= 52) {
        set xtics add (percent_safe(value_text[i]) value_at[i])
        last_pixel = pixel(value_at[i])
    }
}
if (!is_text) {
    set grid xtics linestyle 100
    set for [i = 1:place_ticks:2] object i rectangle behind \
        from graph 0, first place_at[i] - 0.5 to graph 1, first place_at[i] + 0.5 \
        fillcolor rgb 0xf4f4f4 fillstyle solid noborder
}
set multiplot
do for [panel = 1:panel_count] {
    eval open_panel
    if (is_text) {
        eval "plot NaN" . \
            layer("guide", 'using 2:1 with lines linetype 0') . \
            layer("values", 'using 2:(floor($1 + 0.5)):(symbol(s)) with labels') . \
            layer("failures", 'using 2:(floor($1 + 0.5)):("X" . symbol(s)) axes x2y1 with labels')
    } else {
        eval "plot NaN" . \
            layer("guide", 'using 2:1 with lines linestyle s linewidth 1.3') . \
            layer("values", whisker . 'linestyle s dashtype solid') . \
            layer("values", 'using 2:1 with points linestyle s') . \
            layer("failures", 'using 2:1:("×") axes x2y1 ' . cross) . \
            layer("failures", 'using 2:1:5 axes x2y1 with labels left offset 1, 0 ' . small_text)
    }
    eval close_panel
}
unset multiplot
