package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestTutorial runs the tutorial's examples in order. TestMain has put netfit on the path.
func TestTutorial(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs a POSIX shell")
	}
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS("../../testdata")); err != nil {
		t.Fatal(err)
	}
	var printed strings.Builder
	for _, example := range regexp.MustCompile("(?s)```sh(.*?)```").FindAllStringSubmatch(string(page), -1) {
		shell := exec.Command("sh", "-ec", strings.ReplaceAll(example[1], "\r", ""))
		shell.Dir, shell.Stdout, shell.Stderr = dir, &printed, &printed
		if err := shell.Run(); err != nil {
			t.Fatalf("%s: %v\n%s", example[1], err, &printed)
		}
	}
	for _, claim := range []string{
		`Found 10 blocks`, `Description length: 1787\.`, `nmi +0\.93`, `degree sd .* lower`,
		`Alabama,Auburn,0\.[67]`, `Alabama,Stanford,0\.0[0-2]`, `AUC 0\.8`, `Newcomer,\d+,0\.9`,
	} {
		if !regexp.MustCompile(claim).MatchString(printed.String()) {
			t.Errorf("the examples no longer print %s; bring the tutorial up to date", claim)
		}
	}
}
