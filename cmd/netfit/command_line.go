package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"
)

// A report is made to be sent to others, so it names files without their directories.

// inputFlags are the flags that name a file to read.
var inputFlags = []string{"nodes", "init", "fixed", "features"}

// incidentalFlags change nothing in a report.
var incidentalFlags = []string{"output", "export", "force", "quiet", "threads"}

// commandLine returns a command with the input and those flags of this run that
// it has, in a fixed order, less the ones left out. It names files as path does.
func commandLine(c *cli.Context, command *cli.Command, path func(string) string, leftOut ...string) string {
	words := []string{c.App.Name, command.Name}
	for _, file := range c.Args().Slice() {
		words = append(words, shellWord(path(file)))
	}
	given := c.FlagNames() // IsSet would parse every flag's names for each
	for _, flag := range command.Flags {
		name := flag.Names()[0]
		if !slices.Contains(given, name) || slices.Contains(incidentalFlags, name) || slices.Contains(leftOut, name) {
			continue
		}
		value := fmt.Sprint(c.Value(name))
		switch flag.(type) {
		case *cli.BoolFlag:
			if c.Bool(name) {
				words = append(words, "--"+name)
			}
			continue
		case *cli.StringSliceFlag:
			value = strings.Join(c.StringSlice(name), ",")
		}
		if slices.Contains(inputFlags, name) {
			value = path(value)
		}
		words = append(words, "--"+name, shellWord(value))
	}
	return strings.Join(words, " ")
}

// shellWord quotes text if a shell would not take it as it is.
func shellWord(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+,-./:_", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// withoutDirectories shortens the paths of the command's inputs in some sentences.
func withoutDirectories(c *cli.Context, sentences []string) []string {
	paths := inputPaths(c)
	slices.SortFunc(paths, func(a, b string) int { return len(b) - len(a) }) // one may be a part of another
	sentences = slices.Clone(sentences)
	for _, path := range paths {
		for i, sentence := range sentences {
			sentences[i] = strings.ReplaceAll(sentence, path, filepath.Base(path))
		}
	}
	return sentences
}

func inputPaths(c *cli.Context) []string {
	paths := c.Args().Slice()
	for _, flag := range inputFlags {
		if path := c.String(flag); path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
