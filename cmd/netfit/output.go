package main

import (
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
	partial, _, err := createPartial(c, path)
	if err != nil {
		return err
	}
	return errors.Join(partial.Close(), os.Remove(partial.Name()))
}

// writeOutput writes to standard output if path is "" or "-". Otherwise it
// writes a file whole or not at all, and replaces one only with --force. The
// writer is not buffered, and fails once the command is interrupted.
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
	partial, earlier, err := createPartial(c, path)
	if err != nil {
		return err
	}
	err = write(staging.Interruptible(c.Context, partial))
	if err == nil && earlier != "" {
		err, path = partial.Sync(), earlier
	}
	if err = errors.Join(err, partial.Close()); err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		return errors.Join(cannotWrite(path, err), os.Remove(partial.Name()))
	}
	return nil
}

// isStream reports whether path is a device or a pipe, which must not be replaced.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// createPartial makes the file that will be renamed to path. If that replaces a
// file, earlier is its path with symbolic links resolved.
func createPartial(c *cli.Context, path string) (partial *os.File, earlier string, err error) {
	dir, mode := filepath.Dir(path), fs.FileMode(0o666)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, "", cannotWrite(path, err)
	case info.IsDir():
		return nil, "", fmt.Errorf("cannot write %s: it is a directory", path)
	case !c.Bool("force"):
		return nil, "", fmt.Errorf("%s exists; use --force to replace it", path)
	case isInput(c, info):
		return nil, "", fmt.Errorf("%s is an input of this command and will not be replaced", path)
	default:
		if earlier, err = filepath.EvalSymlinks(path); err != nil {
			return nil, "", cannotWrite(path, err)
		}
		dir, mode = filepath.Dir(earlier), info.Mode().Perm()
	}
	partial, err = os.OpenFile(staging.Path(dir), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, "", cannotWrite(path, err)
	}
	return partial, earlier, nil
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
