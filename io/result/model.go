package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/netfit/netfit/internal/staging"
	"github.com/netfit/netfit/sbm"
)

const program = "netfit"

// model is the content of model.json.
type model struct {
	manifestHead
	summary
	Nodes    int     `json:"nodes"`
	Edges    int     `json:"edges"`
	Directed bool    `json:"directed"`
	Mixing   *mixing `json:"mixing,omitempty"`
	Input    any     `json:"input,omitempty"`
	Holdout  any     `json:"holdout,omitempty"`
	Files    []entry `json:"files"`
}

type manifestHead struct {
	FormatVersion int    `json:"format_version"`
	Program       string `json:"program"`
}

// manifest is the part of model.json that keeps its meaning in every format version.
type manifest struct {
	manifestHead
	Files []entry `json:"files"`
}

// entry identifies a file that was written with model.json.
type entry struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
	CRC32 uint32 `json:"crc32"`
}

// summary holds the fields of a fit that are kept as JSON.
type summary struct {
	Blocks            int                     `json:"blocks"`
	DescriptionLength float64                 `json:"description_length"`
	Converged         bool                    `json:"converged"`
	CutShort          bool                    `json:"cut_short"`
	Agreement         float64                 `json:"agreement"`
	ChainBlocks       []int                   `json:"chain_blocks,omitempty"`
	Pinned            int                     `json:"pinned,omitempty"`
	Notes             []string                `json:"notes,omitempty"`
	Options           sbm.Options             `json:"options"`
	Values            *sbm.ValueModel         `json:"values,omitempty"`
	Schedule          sbm.ScheduleDescription `json:"schedule"`
	Attributes        []sbm.AttributeUse      `json:"attributes,omitempty"`
}

func summarise(fit *sbm.Result) summary {
	options := fit.Options
	options.Features = nil // they have their own part of fit.bin
	return summary{fit.Blocks, fit.DescriptionLength, fit.Converged, fit.CutShort, fit.Agreement, fit.ChainBlocks, fit.Pinned, fit.Notes, options, fit.Values, fit.Schedule, fit.Attributes}
}

func (s *summary) restore(fit *sbm.Result) {
	fit.Attributes, s.Options.Features = s.Attributes, fit.Options.Features
	fit.Blocks, fit.DescriptionLength, fit.Converged, fit.CutShort = s.Blocks, s.DescriptionLength, s.Converged, s.CutShort
	fit.Agreement, fit.Notes, fit.Options, fit.Values, fit.Schedule = s.Agreement, s.Notes, s.Options, s.Values, s.Schedule
	fit.ChainBlocks, fit.Pinned = s.ChainBlocks, s.Pinned
}

func newModel(fit *sbm.Result, options Options, files []entry) *model {
	return &model{
		manifestHead: manifestHead{FormatVersion, program},
		summary:      summarise(fit),
		Nodes:        fit.Graph.NodeCount(),
		Edges:        fit.Graph.EdgeCount(),
		Directed:     fit.Graph.Directed(),
		Mixing:       mixingOf(fit.Mixture),
		Input:        options.Input,
		Holdout:      options.Holdout,
		Files:        files,
	}
}

func (m *model) write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(m)
}

// readManifest returns the manifest of the result in dir, and the text of its model.json.
func readManifest(dir string) (manifest, []byte, error) {
	var m manifest
	text, err := os.ReadFile(filepath.Join(dir, modelFile))
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = os.Stat(dir); err == nil {
			return m, nil, fmt.Errorf("%s is not a netfit result, or is damaged: it has no %s", dir, modelFile)
		}
	}
	if err != nil {
		return m, nil, fmt.Errorf("cannot open the result directory %s: %w", dir, staging.Cause(err))
	}
	err = json.Unmarshal(text, &m)
	if err != nil && m.FormatVersion <= FormatVersion {
		return m, nil, damaged(dir, modelFile, err)
	}
	return m, text, nil
}

func (m *manifest) find(name string) (entry, bool) {
	i := slices.IndexFunc(m.Files, func(e entry) bool { return e.Name == name })
	if i < 0 {
		return entry{}, false
	}
	return m.Files[i], true
}
