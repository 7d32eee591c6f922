package read

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/prose"
)

// layerName is the name of the column that Options.FindLayer takes.
const layerName = "layer"

func (o *Options) namesLayer() bool { return o.Layer != "" && o.Layer != none }

func (o *Options) validateLayers() error {
	if o.Window != "" && o.Time == "" {
		return errors.New("--window needs --time, the column of the times")
	}
	_, err := parseSpan(o.Window)
	return err
}

// givesPartTo reports whether an option names a column, by its name or its number.
func (o *Options) givesPartTo(names []string, column int) bool {
	return slices.ContainsFunc(append([]string{o.Weight, o.Time}, o.Covariates...), func(wanted string) bool {
		i, err := findColumn(names, "", wanted)
		return wanted != "" && err == nil && i == column
	})
}

// forgetAbsentColumns is for a file that goes with a fit.
func (j *job) forgetAbsentColumns(names []string) {
	if _, err := findColumn(names, "", j.Layer); err != nil {
		j.Layer = ""
	}
	if _, err := findColumn(names, "", j.Time); err != nil && j.Time != "" {
		if j.Time = ""; indexFold(names, windowName) >= 0 {
			j.Time, j.Fitted = windowName, &Windows{Span: "1"}
		}
	}
}

// claimLayers returns the columns of the layers and of the times, those that there are. They travel as covariates.
func (j *job) claimLayers(names []string, taken []int, claim func(flag, wanted string) (int, error)) (columns []int, err error) {
	if j.Fitted != nil {
		j.forgetAbsentColumns(names)
	}
	if i := indexFold(names, layerName); j.FindLayer && j.Layer == "" && i >= 0 && !slices.Contains(taken, i) && !j.givesPartTo(names, i) {
		j.Layer, j.foundLayer = names[i], true
	}
	for _, part := range []struct {
		flag, wanted string
		given        bool
	}{{"layer", j.Layer, j.namesLayer()}, {"time", j.Time, j.Time != ""}} {
		if part.given {
			i, err := claim(part.flag, part.wanted)
			if err != nil {
				return nil, err
			}
			columns = append(columns, i)
		}
	}
	return columns, nil
}

// readLayers takes the layers and the windows from a listing's covariates. Either may be nil.
func (j *job) readLayers(l *listing) (layers, windows *graph.Column, err error) {
	wanted := bulk.OneIf(j.namesLayer()) + bulk.OneIf(j.Time != "")
	if wanted == 0 {
		return nil, nil, nil
	}
	columns := l.covariates
	if len(columns) < wanted {
		return nil, nil, errors.New("the format has no columns for --layer or --time to name")
	}
	if j.namesLayer() {
		if layers, err = j.readLayerNames(l, columns[0]); err != nil {
			return nil, nil, err
		}
	}
	if j.Time != "" {
		if windows, err = j.readWindows(l, columns[wanted-1]); err != nil {
			return nil, nil, err
		}
	}
	l.covariates = columns[wanted:]
	return layers, windows, nil
}

// readLayerNames returns nil where there is only one.
func (j *job) readLayerNames(l *listing, c *textColumn) (*graph.Column, error) {
	layers := c.categories()
	if row := slices.IndexFunc(layers.Numbers, math.IsNaN); row >= 0 && (layers.Levels != nil || !j.foundLayer) {
		return nil, errorAt(l.line(row), "the edge has no layer in column %.60q; give it one, or pass --layer none", c.name)
	}
	if j.Fitted != nil {
		return layers, nil
	} else if len(layers.Levels) < 2 {
		j.note("The column %.60q does not part the edges, so the graph has no layers.", c.name)
		return nil, nil
	}
	j.noteLike("Layers", layers.Levels)
	j.note("The edges are in %s, from %.60q (--layer names another column, or none).", prose.Count(len(layers.Levels), "layer"), c.name)
	return layers, nil
}

// mergeWithin is merge for rows that repeat each other only within one layer and window.
// It gives each node a stand-in for each of those, and afterwards takes them back.
func (j *job) mergeWithin(l *listing, list *graph.EdgeList) error {
	if list.Layers == nil && list.Windows == nil {
		return j.merge(l, list)
	}
	if list.Values == nil && j.Repeats != "sum" {
		j.Weight = none // a pair that is seen again and again within a window has one tie there
	}
	places, columns := make([]graph.Edge, len(list.Edges)), [2]*graph.Column{list.Layers, list.Windows}
	for row := range places {
		places[row] = graph.Edge{From: numberAt(columns[0], row), To: numberAt(columns[1], row)}
	}
	places, placeOf := bulk.Distinct(places)
	ends := make([]graph.Edge, 0, 2*len(list.Edges))
	for row, e := range list.Edges {
		ends = append(ends, graph.Edge{From: e.From, To: placeOf[row]}, graph.Edge{From: e.To, To: placeOf[row]})
	}
	standIns, standInOf := bulk.Distinct(ends)
	apart := graph.EdgeList{Names: make([]string, len(standIns)), Edges: list.Edges, Values: list.Values, Covariates: list.Covariates}
	for i, standIn := range standIns {
		apart.Names[i] = list.Names[standIn.From]
	}
	if len(columnsOf(&apart)) > 0 {
		apart.Lines = list.Lines
	}
	for row := range apart.Edges {
		apart.Edges[row] = graph.Edge{From: standInOf[2*row], To: standInOf[2*row+1]}
	}
	if err := cmp.Or(checkSize(0, len(standIns), 0), j.merge(l, &apart)); err != nil {
		return err
	}
	list.Directed, list.Edges, list.Values, list.Lines = apart.Directed, apart.Edges, apart.Values, apart.Lines
	for row, e := range list.Edges {
		place := places[standIns[e.From].To]
		list.Edges[row] = graph.Edge{From: standIns[e.From].From, To: standIns[e.To].From}
		for i, number := range [2]int32{place.From, place.To} {
			if columns[i] != nil {
				columns[i].Numbers = append(columns[i].Numbers[:row], float64(number))
			}
		}
	}
	return nil
}

func numberAt(c *graph.Column, row int) int32 {
	if c == nil {
		return 0
	}
	return int32(c.Numbers[row])
}
