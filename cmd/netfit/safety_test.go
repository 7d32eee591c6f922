//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/netfit/netfit/internal/model/planted"
)

// earlierResult returns a directory that holds a result, and a check that nothing in or beside it has changed.
func earlierResult(t *testing.T) (dir string, wantIntact func()) {
	parent := t.TempDir()
	dir = filepath.Join(parent, "result")
	if out, err := exec.Command("netfit", "fit", "../../testdata/karate.csv", "-o", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	before := filesUnder(t, parent)
	return dir, func() {
		t.Helper()
		if !cmp.Equal(before, filesUnder(t, parent)) {
			t.Error("the earlier result changed, or something was left beside it")
		}
	}
}

func filesUnder(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		var text []byte
		if err == nil && !entry.IsDir() {
			text, err = os.ReadFile(path)
		}
		files[strings.TrimPrefix(path, dir)] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func plantedLines(nodes int) (lines []string) {
	for edge := range (planted.Spec{Nodes: nodes, Blocks: 6, Degree: 12, Noise: 0.4, Tail: 1.8, Seed: 1}).Model().Edges(1) {
		lines = append(lines, fmt.Sprintf("n%d n%d\n", edge.From, edge.To))
	}
	return lines
}

func wantExit(t *testing.T, err error, code int) {
	t.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != code {
		t.Errorf("got %v, want exit code %d", err, code)
	}
}

// A limit on the size of files makes writes fail as they do on a full disk.
func TestFullDiskLeavesTheEarlierResult(t *testing.T) {
	dir, wantIntact := earlierResult(t)
	out, err := exec.Command("sh", "-c", `ulimit -f 4; exec netfit fit ../../testdata/football.csv --force -o "$0"`, dir).CombinedOutput()
	wantExit(t, err, exitBadData)
	if want := "netfit: cannot save " + dir + ": file too large\n"; string(out) != want {
		t.Errorf("got %q, want %q", out, want)
	}
	wantIntact()
}

func TestInterruptLeavesTheEarlierResult(t *testing.T) {
	for _, inputEnds := range []bool{false, true} { // while it waits for input, and while it fits
		dir, wantIntact := earlierResult(t)
		command := exec.Command("netfit", "fit", "-", "--force", "-o", dir, "--chains", "1000")
		input, err := command.StdinPipe()
		if err == nil {
			err = command.Start()
		}
		if err == nil {
			// This is more than a pipe holds, so netfit is running once it is written.
			_, err = io.WriteString(input, strings.Join(plantedLines(5000), ""))
		}
		if err == nil && inputEnds {
			err = input.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := command.Process.Signal(syscall.SIGINT); err != nil {
			t.Fatal(err)
		}
		wantExit(t, command.Wait(), 130)
		wantIntact()
	}
}

func TestOutputIgnoresThreadsAndLineOrder(t *testing.T) {
	fit := func(lines []string, threads string) map[string]string {
		dir := t.TempDir()
		command := exec.Command("netfit", "fit", "-", "-o", dir, "--threads", threads)
		command.Stdin = strings.NewReader(strings.Join(lines, ""))
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return filesUnder(t, dir)
	}
	lines := plantedLines(5000)
	want := fit(lines, "1")
	random := rand.New(rand.NewPCG(1, 2))
	random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	for i, line := range lines {
		if ends := strings.Fields(line); random.IntN(2) == 0 {
			lines[i] = ends[1] + " " + ends[0] + "\n"
		}
	}
	for name, text := range fit(lines, "4") {
		if text != want[name] {
			t.Errorf("%s differs", name)
		}
	}
}
