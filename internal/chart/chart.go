// Package chart draws grids of line charts with a logarithmic y axis, as SVG.
// A plotting library would add its fonts to the start-up of every command.
package chart

import (
	"fmt"
	"html"
	"math"
	"slices"
)

// Lengths in pixels.
const (
	panelWidth, rowHeight = 340, 386
	plotLeft, plotTop     = 58, 50
	plotWidth, plotHeight = 264, 204
	inset                 = 10
	legendTop, legendLine = plotTop + plotHeight + 50, 16
	legendColumn          = 162
	noteHeight            = 30
)

// Figure is rows of panels under a note.
type Figure struct {
	Note string
	Rows []Row
}

// Row is panels side by side.
type Row struct {
	Title  string
	Panels []Panel
}

// Panel is one chart, with a legend for up to ten lines.
type Panel struct {
	Title, XLabel string
	// XTicks span the x axis, which is logarithmic unless LinearX is set.
	XTicks  []float64
	LinearX bool
	Lines   []Line
	// Guide is the slope of a dashed line of ln y against the axis's x or ln x.
	// It is drawn through the first line's first point, if it has a label.
	Guide      float64
	GuideLabel string
}

// Line joins points in order.
type Line struct {
	Label  string
	Points []Point
}

// Point is a mark. Y must be positive.
type Point struct {
	X, Y   float64
	Hollow bool
}

type canvas []byte

func (c *canvas) add(format string, args ...any) { *c = fmt.Appendf(*c, format+"\n", args...) }

func (c *canvas) text(x, y float64, attributes, text string) {
	c.add(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, html.EscapeString(text))
}

func (c *canvas) segment(x1, y1, x2, y2 float64, attributes string) {
	c.add(`<path d="M%.1f %.1fL%.1f %.1f" %s/>`, x1, y1, x2, y2, attributes)
}

// SVG returns the figure as an svg element.
func (f Figure) SVG() []byte {
	columns := 0
	for _, row := range f.Rows {
		columns = max(columns, len(row.Panels))
	}
	var c canvas
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="11" fill="#1d2430">`,
		columns*panelWidth, noteHeight+len(f.Rows)*rowHeight)
	c.add(`<rect width="100%%" height="100%%" fill="white"/>`)
	c.text(inset, 20, `font-size="12"`, f.Note)
	for i, row := range f.Rows {
		top := noteHeight + i*rowHeight
		c.text(inset, float64(top+20), `font-size="14" font-weight="bold"`, row.Title)
		for j, panel := range row.Panels {
			c.add(`<g transform="translate(%d %d)">`, j*panelWidth, top)
			panel.draw(&c)
			c.add(`</g>`)
		}
	}
	c.add(`</svg>`)
	return c
}

// axis maps values to pixels.
type axis struct {
	low, high float64
	from, to  float64
	linear    bool
}

func (a axis) scaled(value float64) float64 {
	if a.linear {
		return value
	}
	return math.Log(value)
}

func (a axis) at(value float64) float64 {
	share := 0.5
	if a.high > a.low {
		share = (a.scaled(value) - a.scaled(a.low)) / (a.scaled(a.high) - a.scaled(a.low))
	}
	return a.from + share*(a.to-a.from)
}

// logTicks returns round values from the last at or below low to the first at or above high.
func logTicks(low, high float64) []float64 {
	mantissas := []float64{1}
	if high < 200*low {
		mantissas = []float64{1, 2, 5}
	}
	var ticks []float64
	for power := int(math.Floor(math.Log10(low))) - 1; ; power++ {
		for _, mantissa := range mantissas {
			tick := mantissa * math.Pow10(power)
			if tick <= low {
				ticks = ticks[:0]
			}
			if ticks = append(ticks, tick); tick >= high {
				return ticks
			}
		}
	}
}

func (p Panel) draw(c *canvas) {
	c.text(plotLeft, plotTop-8, `font-size="12"`, p.Title)
	var heights []float64
	for _, line := range p.Lines {
		for _, point := range line.Points {
			heights = append(heights, point.Y)
		}
	}
	if len(heights) == 0 {
		c.text(plotLeft, plotTop+plotHeight/2, `font-style="italic"`, "too small to measure")
		return
	}
	ticks := logTicks(slices.Min(heights), slices.Max(heights))
	x := axis{slices.Min(p.XTicks), slices.Max(p.XTicks), plotLeft + inset, plotLeft + plotWidth - inset, p.LinearX}
	y := axis{ticks[0], ticks[len(ticks)-1], plotTop + plotHeight, plotTop, false}
	const rule, centred = `stroke="#d9dde3"`, `text-anchor="middle"`
	for _, tick := range ticks {
		c.segment(plotLeft, y.at(tick), plotLeft+plotWidth, y.at(tick), rule)
		c.text(plotLeft-5, y.at(tick)+4, `text-anchor="end"`, fmt.Sprintf("%.4g", tick))
	}
	for _, tick := range p.XTicks {
		c.segment(x.at(tick), y.to, x.at(tick), y.from, rule)
		c.text(x.at(tick), y.from+15, centred, fmt.Sprint(tick))
	}
	c.text(plotLeft+plotWidth/2, y.from+31, centred, p.XLabel)
	if p.GuideLabel != "" && len(p.Lines[0].Points) > 0 {
		p.drawGuide(c, x, y)
	}
	for i, line := range slices.Backward(p.Lines) { // the first on top
		line.draw(c, i, x, y)
	}
}

func (p Panel) drawGuide(c *canvas, x, y axis) {
	const dashed = `stroke="#1d2430" stroke-dasharray="5 4"`
	from := p.Lines[0].Points[0]
	end := from.Y * math.Exp(p.Guide*(x.scaled(x.high)-x.scaled(from.X)))
	x1, y1, x2, y2 := x.at(from.X), y.at(from.Y), x.at(x.high), y.at(end)
	if edge := min(max(y2, y.to), y.from); edge != y2 {
		x2, y2 = x1+(x2-x1)*(edge-y1)/(y2-y1), edge
	}
	c.segment(x1, y1, x2, y2, dashed)
	c.legend(len(p.Lines), dashed, p.GuideLabel)
}

func (l Line) draw(c *canvas, number int, x, y axis) {
	// Shapes tell lines apart where their colours do not.
	const circle, square, diamond = "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-4-4h8v8h-8z", "m0-6l6 6-6 6-6-6z"
	const up, down = "m0-5l5 9h-10z", "m0 5l5-9h-10z"
	styles := [...]struct{ colour, shape string }{
		{"#0072b2", circle}, {"#e69f00", diamond}, {"#cc79a7", up}, {"#56b4e9", square},
		{"#6a3d9a", circle},
		{"#d55e00", down}, {"#009e73", square}, {"#707070", diamond},
	}
	style := styles[number%len(styles)]
	stroke := fmt.Sprintf(`stroke="%s" stroke-width="1.5"`, style.colour)
	mark := func(x, y float64, fill string) {
		c.add(`<path d="M%.1f %.1f%s" fill="%s" %s/>`, x, y, style.shape, fill, stroke)
	}
	for i := 1; i < len(l.Points); i++ {
		from, to := l.Points[i-1], l.Points[i]
		c.segment(x.at(from.X), y.at(from.Y), x.at(to.X), y.at(to.Y), stroke)
	}
	for _, point := range l.Points {
		fill := style.colour
		if point.Hollow {
			fill = "white"
		}
		mark(x.at(point.X), y.at(point.Y), fill)
	}
	sampleX, sampleY := c.legend(number, stroke, l.Label)
	mark(sampleX, sampleY, style.colour)
}

// legend draws an entry, and returns the middle of its sample of line.
func (c *canvas) legend(entry int, stroke, label string) (x, y float64) {
	x, y = float64(plotLeft-10+entry%2*legendColumn), float64(legendTop+entry/2*legendLine)
	c.segment(x-11, y, x+11, y, stroke)
	c.text(x+15, y+4, "", label)
	return x, y
}
