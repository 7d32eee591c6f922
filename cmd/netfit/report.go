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
var inputFlags = []string{"nodes", "init", "fixed"}

// incidentalFlags change nothing in a report.
var incidentalFlags = []string{"output", "export", "force", "quiet", "threads"}

// commandLine returns a command that makes the same report, with its flags in a fixed order.
func commandLine(c *cli.Context) string {
	words := []string{c.App.Name, c.Command.Name, shellWord(filepath.Base(c.Args().First()))}
	for _, flag := range c.Command.Flags {
		name := flag.Names()[0]
		if !c.IsSet(name) || slices.Contains(incidentalFlags, name) {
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
			value = filepath.Base(value)
		}
		words = append(words, "--"+name, shellWord(value))
	}
	return strings.Join(words, " ")
}

// shellWord quotes text if a shell would not take it as it is.
func shellWord(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+,-.:_", r)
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
