# Lines with bands. Failures and the texts of shifts are placed on y2, as shares of the height.

set y2range [0:1]
if (!is_text) { set grid xtics ytics linestyle 100 }
# A shift's text goes on the side that the line does not come from.
if_sign(sign) = strcol(5)[1:1] eq sign ? column(2) : NaN
set multiplot
do for [panel = 1:panel_count] {
    eval open_panel
    if (is_text) {
        eval "plot NaN" . \
            layer("guide", 'using 1:2:(".") with labels') . \
            layer("values", 'using 1:2:(symbol(s)) with labels') . \
            layer("shifts", 'using 1:2:5 with labels offset 0, 1') . \
            layer("failures", 'using 1:2:("X" . symbol(s)) axes x1y2 with labels')
    } else {
        eval "plot NaN" . \
            layer("values", 'using 1:3:4 with filledcurves fillcolor rgb colour[s] ' . \
                'fillstyle transparent solid 0.16 noborder') . \
            layer("guide", 'using 1:2 with lines linestyle s linewidth 1.3') . \
            layer("values", 'using 1:2 with linespoints linestyle s') . \
            layer("shifts", 'using 1:2 with points linestyle s pointtype 6 pointsize 2.2') . \
            layer("shifts", 'using 1:(if_sign("+")):5 with labels offset 0, 1.1 ' . small_text) . \
            layer("shifts", 'using 1:(if_sign("-")):5 with labels offset 0, -1.1 ' . small_text) . \
            layer("failures", 'using 1:2:("×") axes x1y2 ' . cross) . \
            layer("failures", 'using 1:2:5 axes x1y2 with labels offset 0, 0.65 ' . small_text)
    }
    eval close_panel
}
unset multiplot
