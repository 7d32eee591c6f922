package result

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/netfit/netfit/sbm"
)

func put(t *testing.T, path, text string) {
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(text), 0o666))
}

func wantContents(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := contents(t, dir)
	for name, text := range want {
		if found, ok := got[name]; !ok || found != text {
			t.Errorf("%s is missing or different", name)
		}
		delete(got, name)
	}
	for name := range got {
		t.Errorf("%s should not be there", name)
	}
}

func TestReplacingNeedsForce(t *testing.T) {
	dir, fit := copyOfSaved(t), fitSample(t, "karate.csv", sbm.Options{})
	for _, err := range []error{Check(dir, Options{}), Save(t.Context(), dir, fit, Options{})} {
		if !errors.Is(err, ErrExists) {
			t.Errorf("got %v", err)
		}
	}
	wantContents(t, dir, contents(t, savedResult))
}

func TestForceReplacesTheResultAndNothingElse(t *testing.T) {
	earlier, fit := must(sbm.Fit(t.Context(), withCovariate(""), sbm.Options{})), fitSample(t, "karate.csv", sbm.Options{})
	fresh := t.TempDir()
	check(t, Save(t.Context(), fresh, fit, Options{}))
	for name, c := range map[string]struct {
		theirs map[string]string
		inside bool
	}{
		"alone":                {},
		"beside a file":        {theirs: map[string]string{"notes.txt": "mine"}},
		"beside a directory":   {theirs: map[string]string{"notes.txt": "mine", "plots/a.svg": "mine too"}},
		"in working directory": {theirs: map[string]string{"notes.txt": "mine"}, inside: true},
	} {
		t.Run(name, func(t *testing.T) {
			parent := t.TempDir()
			dir := filepath.Join(parent, "result")
			for name, text := range c.theirs {
				put(t, filepath.Join(dir, name), text)
			}
			if c.inside {
				t.Chdir(dir)
				dir = "."
			}
			check(t, Save(t.Context(), dir, earlier, Options{})) // its coefficients.csv must go
			check(t, Check(dir, Options{Force: true}))
			check(t, Save(t.Context(), dir, fit, Options{Force: true}))
			want := contents(t, fresh)
			maps.Copy(want, c.theirs)
			wantContents(t, dir, want)
			if entries := must(os.ReadDir(parent)); len(entries) != 1 {
				t.Errorf("left behind: %v", entries)
			}
		})
	}
}

func TestOtherFilesAreNeverReplaced(t *testing.T) {
	fit := fitSample(t, "karate.csv", sbm.Options{})
	options := Options{Force: true, Extras: []File{{"report.html", func(io.Writer) error { return nil }}}}
	for dir, name := range map[string]string{t.TempDir(): nodesFile, t.TempDir(): modelFile, copyOfSaved(t): "report.html", copyOfSaved(t): coefficientsFile} {
		put(t, filepath.Join(dir, name), `{"format_version": 1}`)
		before := contents(t, dir)
		if err := Save(t.Context(), dir, fit, options); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("over a user's %s: got %v", name, err)
		}
		wantContents(t, dir, before)
	}
}

func TestCheckLeavesNothingAndFindsUnwritablePlaces(t *testing.T) {
	dir := t.TempDir()
	check(t, Check(filepath.Join(dir, "a", "b"), Options{}))
	if entries := must(os.ReadDir(dir)); len(entries) > 0 {
		t.Errorf("left behind: %v", entries)
	}
	put(t, filepath.Join(dir, "file"), "mine")
	for _, name := range []string{"file", "file/below", strings.Repeat("x", 300)} {
		if Check(filepath.Join(dir, name), Options{Force: true}) == nil {
			t.Errorf("%s passed", name)
		}
	}
}

func TestInterruptLeavesTheEarlierResult(t *testing.T) {
	dir := copyOfSaved(t)
	before := contents(t, filepath.Dir(dir))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupt := File{"extra", func(io.Writer) error { cancel(); return nil }}
	err := Save(ctx, dir, fitSample(t, "karate.csv", sbm.Options{}), Options{Force: true, Extras: []File{interrupt}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantContents(t, filepath.Dir(dir), before)
}

// TestKillLeavesTheEarlierResult runs itself again, to save and stall halfway through a file.
func TestKillLeavesTheEarlierResult(t *testing.T) {
	const variable = "NETFIT_TEST_STALL_IN"
	fit := fitSample(t, "karate.csv", sbm.Options{})
	if dir := os.Getenv(variable); dir != "" {
		stall := File{"extra", func(w io.Writer) error {
			_, err := w.Write(make([]byte, 1<<20))
			fmt.Println("stalled")
			time.Sleep(time.Minute)
			return err
		}}
		t.Fatal(Save(t.Context(), dir, fit, Options{Force: true, Extras: []File{stall}}))
	}
	dir := copyOfSaved(t)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+dir)
	output := bufio.NewReader(must(child.StdoutPipe()))
	check(t, child.Start())
	line, _ := output.ReadString('\n')
	check(t, child.Process.Kill())
	if err := child.Wait(); err == nil || line != "stalled\n" {
		t.Fatalf("the child said %q and ended with %v", line, err)
	}
	wantContents(t, dir, contents(t, savedResult))
	check(t, Save(t.Context(), dir, fit, Options{Force: true}))
}
