package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestMessagesNameKeywords(t *testing.T) {
	for _, c := range []struct{ language, text, want string }{
		{"python", "--time-limit must be a time", "time_limit= must be a time"},
		{"python", "Try --structure assortative, which; --nested, which; -k 2,2 to force; --effort 4 to search.",
			`Try structure="assortative", which; nested=True, which; k="2,2" to force; effort=4 to search.`},
		{"python", "(--weight names another column) or --weight none", `(weight= names another column) or weight="none"`},
		{"python", `--source "a --nested" is not among " -k 2", nor is x--nested or -5`, `source="a --nested" is not among " -k 2", nor is x--nested or -5`},
		{"python", `invalid value "1.5" for flag -seed: parse error; see netfit fit --help`, `seed= cannot be "1.5"`},
		{"python", `Try this: netfit compare 'a b' --init x --nested --weight 'it'\''s so' -k 2`, `Try this: netfit.compare(..., init=..., nested=True, weight="it's so", k=2)`},
		{"r", "netfit fit data --structure plain", `netfit(..., structure = "plain")`},
		{"r", "use --force to replace it, or --repeats keep, -o DIR", `use force = TRUE to replace it, or repeats = "keep", output = DIR`},
	} {
		if got := newKeywords(c.language, commands()).reword(c.text); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

// bridged runs the command as a package does, and closes its input at once if it is to be abandoned.
func bridged(t *testing.T, abandon bool, args ...string) (events []event, err error) {
	command := exec.CommandContext(t.Context(), "netfit", args...)
	var stderr bytes.Buffer
	command.Env, command.Stderr = append(os.Environ(), bridgeVariable+"=python"), &stderr
	if !abandon {
		if _, err := command.StdinPipe(); err != nil {
			t.Fatal(err)
		}
	}
	err = command.Run()
	for decoder := json.NewDecoder(&stderr); ; {
		var e event
		if err := decoder.Decode(&e); err == io.EOF {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		events = append(events, e)
	}
	return events, err
}

func TestBridgeSendsEventsAndCopiesResults(t *testing.T) {
	first, second := filepath.Join(t.TempDir(), "first"), filepath.Join(t.TempDir(), "second")
	events, err := bridged(t, false, "fit", "../../testdata/football.csv", "--holdout", "0.1", "-o", first)
	if err != nil || events[0].Done == nil || events[len(events)-1].Done != nil {
		t.Fatal("want progress and then a summary: ", events, err)
	}
	for _, e := range events {
		if strings.Contains(e.Text, first) || strings.Contains(e.Text, "--") {
			t.Errorf("%q is for the command line", e.Text)
		}
	}
	if _, err := bridged(t, false, "copy", first, "-o", second); err != nil {
		t.Fatal(err)
	}
	want, _ := os.ReadFile(filepath.Join(first, "model.json")) // it has every other file's checksum
	if got, err := os.ReadFile(filepath.Join(second, "model.json")); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the copy differs: %v\n%s", err, got)
	}
	if events, err := bridged(t, false, "copy", first, "-o", second); err == nil || !strings.Contains(events[0].Text, "force=True") {
		t.Error("a result was replaced: ", events)
	}
}

func TestBridgeEndsWithItsParent(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "result")
	_, err := bridged(t, true, "fit", "../../testdata/football.csv", "--effort", "100", "--chains", "8", "-o", dir)
	if _, missing := os.Stat(dir); err == nil || missing == nil {
		t.Errorf("the fit went on: %v", err)
	}
}
