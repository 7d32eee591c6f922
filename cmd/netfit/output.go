package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/internal/staging"
)

// say prints a line of the summary, unless --quiet is given.
func say(c *cli.Context, format string, args ...any) {
	if !c.Bool("quiet") {
		fmt.Fprintln(c.App.ErrWriter, oneLine(fmt.Sprintf(format, args...)))
	}
}

// oneLine keeps text from a user's file from breaking lines or steering the terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// printJSON writes a value to standard output.
func printJSON(c *cli.Context, value any) error {
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// checkOutput returns, before any long work, the error that writeOutput would meet.
func checkOutput(c *cli.Context, path string) error {
	if path == "" || path == "-" || isStream(path) {
		return nil
	}
	target, _, err := outputTarget(c, path)
	if err != nil {
		return err
	}
	if err := staging.Probe(filepath.Dir(target)); err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

// writeOutput writes to standard output if path is "" or "-". Otherwise it
// writes a file whole or not at all, and replaces one only with --force. The
// writer fails once the command is interrupted.
func writeOutput(c *cli.Context, path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(staging.Interruptible(c.Context, c.App.Writer))
	}
	if isStream(path) {
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(staging.Interruptible(c.Context, stream)), stream.Close())
	}
	target, earlier, err := outputTarget(c, path)
	if err != nil {
		return err
	}
	partial := staging.Path(filepath.Dir(target))
	if earlier == nil {
		err = staging.Create(c.Context, partial, 0o666, write)
	} else if err = staging.Create(c.Context, partial, earlier.Mode().Perm()|0o200, write); err == nil {
		err = cmp.Or(staging.Sync(filepath.Split(partial)), os.Chmod(partial, earlier.Mode().Perm()))
	}
	if err == nil {
		err = os.Rename(partial, target)
	}
	if err != nil {
		_ = os.Remove(partial) // it may never have been made
		return cannotWrite(path, err)
	}
	return nil
}

// isStream reports whether path is a device or a pipe, which must not be replaced.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// outputTarget returns the file to write, with symbolic links resolved, and any earlier file that it replaces.
func outputTarget(c *cli.Context, path string) (target string, earlier fs.FileInfo, err error) {
	earlier, err = os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return path, nil, nil
	case err != nil:
		return "", nil, cannotWrite(path, err)
	case earlier.IsDir():
		return "", nil, fmt.Errorf("cannot write %s: it is a directory", path)
	case !c.Bool("force"):
		return "", nil, fmt.Errorf("%s exists; use --force to replace it", path)
	case isInput(c, earlier):
		return "", nil, fmt.Errorf("%s is an input of this command and will not be replaced", path)
	}
	if target, err = filepath.EvalSymlinks(path); err != nil {
		return "", nil, cannotWrite(path, err)
	}
	return target, earlier, nil
}

func isInput(c *cli.Context, file fs.FileInfo) bool {
	for _, path := range inputPaths(c) {
		if input, err := os.Stat(path); err == nil && os.SameFile(input, file) {
			return true
		}
	}
	return false
}

func cannotWrite(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, staging.Cause(err))
}
