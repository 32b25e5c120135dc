// Line plots against time, as inline SVG.
#include <math.h>

#include "cli/report/page.h"

enum { WIDTH = 360, HEIGHT = 200, LEFT = 46, RIGHT = 24, TOP = 10, BOTTOM = 26 };
static const double most_ticks = 5;

// It runs from 0 to `end`, in units that are each `unit` of the data's.
typedef struct axis {
    double end, step, unit;
    const char *suffix;
} axis;

// The step is 1, 2 or 5 times a power of ten.
static axis axis_for(double most, double unit, const char *suffix) {
    double end = most / unit, step = pow(10, floor(log10(end / most_ticks)));
    step *= end <= step * most_ticks       ? 1
            : end <= 2 * step * most_ticks ? 2
            : end <= 5 * step * most_ticks ? 5
                                           : 10;
    return (axis){end, step, unit, suffix};
}

// Also keeps the numbers of a damaged file within bounds.
static double within(double value, double least, double most) {
    return value > least ? fmin(value, most) : least;
}

static axis time_axis(double seconds) {
    seconds = within(seconds, 0.001, 1e12);
    if (seconds < 1)
        return axis_for(seconds, 0.001, " ms");
    return seconds < 300        ? axis_for(seconds, 1, " s")
           : seconds < 3 * 3600 ? axis_for(seconds, 60, " min")
                                : axis_for(seconds, 3600, " h");
}

static axis value_axis(const sp_plot *plot) {
    double most = plot->is_percentage ? 100 : most_ticks - 1;
    for (size_t s = 0; s < SP_COUNT_OF(plot->series); s++)
        for (uint32_t i = 0; i < plot->series[s].points.count; i++)
            most = within(plot->series[s].points.at[i].value, most, 1e18);
    axis y = most >= 2e6   ? axis_for(most, 1e6, "M")
             : most >= 1e4 ? axis_for(most, 1e3, "k")
                           : axis_for(most, 1, plot->is_percentage ? "%" : "");
    y.end = ceil(y.end / y.step) * y.step;
    return y;
}

static double x_of(const axis *x, double seconds) {
    return (double)LEFT + within(seconds / x->unit / x->end, 0, 1) * (WIDTH - LEFT - RIGHT);
}

static double y_of(const axis *y, double value) {
    return HEIGHT - BOTTOM - within(value / y->unit / y->end, 0, 1) * (HEIGHT - TOP - BOTTOM);
}

static const char *label(sp_page *page, const axis *a, int tick) {
    return tick ? sp_format(&page->scratch, "%g%s", tick * a->step, a->suffix) : "0";
}

static void write_axes(sp_page *page, const axis *x, const axis *y) {
    for (int tick = 0; tick * y->step < y->end + y->step / 2; tick++) {
        double at = y_of(y, tick * y->step * y->unit);
        sp_markup(page->out,
                  "<path class=\"grid\" d=\"M%u %.1fH%u\"/>"
                  "<text x=\"%u\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                  LEFT + 0U, at, WIDTH - RIGHT + 0U, LEFT - 6U, at + 4, label(page, y, tick));
    }
    for (int tick = 0; tick * x->step <= x->end; tick++) {
        double at = x_of(x, tick * x->step * x->unit);
        sp_markup(page->out,
                  "<path class=\"grid\" d=\"M%.1f %uv4\"/>"
                  "<text x=\"%.1f\" y=\"%u\" text-anchor=\"middle\">%s</text>\n",
                  at, HEIGHT - BOTTOM + 0U, at, HEIGHT - 8U, label(page, x, tick));
    }
}

static void write_series(sp_page *page, const sp_series *series, bool in_steps, const axis *x,
                         const axis *y) {
    sp_markup(page->out, "<path class=\"line %s\" d=\"", series->style);
    for (uint32_t i = 0; i < series->points.count; i++) {
        const sp_point *point = &series->points.at[i];
        sp_markup(page->out,
                  !i || point->apart ? "M%.1f %.1fh0"
                  : in_steps         ? "H%.1fV%.1f"
                                     : "L%.1f %.1f",
                  x_of(x, point->seconds), y_of(y, point->value));
    }
    fputs("\"/>\n", page->out);
}

static void write_plot(sp_page *page, const sp_plot *plot) {
    axis x = time_axis(page->digest->plot_seconds), y = value_axis(plot);
    sp_markup(page->out, "<figure><figcaption><b>%s</b>", plot->title);
    for (size_t s = 0; s < SP_COUNT_OF(plot->series); s++)
        if (plot->series[s].points.count)
            sp_markup(page->out, " <span class=\"key %s\">%s</span>", plot->series[s].style,
                      plot->series[s].name);
    sp_markup(
        page->out,
        "</figcaption>\n<svg viewBox=\"0 0 %u %u\" role=\"img\" aria-label=\"%s over time\">\n",
        WIDTH + 0U, HEIGHT + 0U, plot->title);
    write_axes(page, &x, &y);
    for (size_t s = 0; s < SP_COUNT_OF(plot->series); s++)
        if (plot->series[s].points.count)
            write_series(page, &plot->series[s], plot->in_steps, &x, &y);
    fputs("</svg>\n", page->out);
    if (plot->note)
        sp_markup(page->out, "<p class=\"note\">%s</p>\n", plot->note);
    fputs("</figure>\n", page->out);
}

void sp_page_plots(sp_page *page) {
    const sp_plot *plots = page->digest->plots;
    if (!plots[SP_PLOT_WORK].series[0].points.count)
        return;
    fputs("<section id=\"time\">\n<h2>Over time</h2>\n<div class=\"plots\">\n", page->out);
    for (int i = 0; i < SP_PLOTS; i++)
        write_plot(page, &plots[i]);
    fputs("</div>\n</section>\n", page->out);
}
