package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/io/result"
)

// orderFile is where the packages keep a result's nodes in the user's order.
const orderFile = "order.json"

// bridgeCommands keep the packages from having their own copy of any rule.
func bridgeCommands(public []*cli.Command) []*cli.Command {
	return []*cli.Command{
		{Name: "describe", Usage: "list each command's flags", Action: func(c *cli.Context) error { return printJSON(c, describe(public)) }},
		{Name: "roles", Usage: "choose the columns of the edge table whose top is in FILE", Flags: slices.Concat(modelFlags(), readFlags(), timeFlags(), []cli.Flag{layerFlag()}), Action: runRoles},
		{Name: "copy", Usage: "check the result in DIR and save it again", Flags: []cli.Flag{outputFlag(""), forceFlag()}, Action: runCopy},
	}
}

type flagDescription struct {
	// Keywords are the flag's names, the first in full.
	Keywords []string `json:"keywords"`
	// Type is bool, int, float, file or text.
	Type    string `json:"type"`
	Default string `json:"default"`
	Usage   string `json:"usage"`
}

func describe(commands []*cli.Command) map[string][]flagDescription {
	described := map[string][]flagDescription{}
	for _, command := range commands {
		for _, flag := range command.Flags {
			f := flag.(cli.DocGenerationFlag)
			d := flagDescription{Type: typeOf(f), Default: strings.Trim(f.GetDefaultText(), `"`), Usage: strings.ReplaceAll(f.GetUsage(), "`", "")}
			for _, name := range f.Names() {
				d.Keywords = append(d.Keywords, keywordOf(name))
			}
			described[command.Name] = append(described[command.Name], d)
		}
	}
	return described
}

func typeOf(flag cli.DocGenerationFlag) string {
	switch flag.(type) {
	case *cli.BoolFlag:
		return "bool"
	case *cli.IntFlag, *cli.Uint64Flag:
		return "int"
	case *cli.Float64Flag:
		return "float"
	}
	if strings.Contains(flag.GetUsage(), "`FILE`") || strings.Contains(flag.GetUsage(), "`DIR`") {
		return "file"
	}
	return "text"
}

func runRoles(c *cli.Context) error {
	args, err := arguments(c, "FILE")
	if err != nil {
		return err
	}
	options, err := readOptions(c)
	if err != nil {
		return err
	}
	f, err := os.Open(args[0])
	if err != nil {
		return err
	}
	defer f.Close()
	roles, err := read.FindRoles(c.Context, f, args[0], options)
	if err != nil {
		return err
	}
	return printJSON(c, roles)
}

func runCopy(c *cli.Context) error {
	args, err := arguments(c, "DIR")
	if err != nil {
		return err
	}
	fit, err := result.Load(c.Context, args[0])
	if err != nil {
		return err
	}
	options, err := savedExtras(args[0])
	if err != nil {
		return err
	}
	options.Force = c.Bool("force")
	if err = result.Save(c.Context, c.String("output"), fit, options); errors.Is(err, result.ErrExists) {
		return fmt.Errorf("%w; use --force to replace it", err)
	}
	return err
}

// savedExtras returns what a result directory holds beside the fit.
func savedExtras(dir string) (options result.Options, err error) {
	var model struct{ Input, Holdout *json.RawMessage }
	text, err := os.ReadFile(filepath.Join(dir, "model.json"))
	if err == nil {
		err = json.Unmarshal(text, &model)
	}
	if err != nil {
		return options, err
	}
	if model.Input != nil {
		options.Input = model.Input
	}
	if model.Holdout != nil {
		options.Holdout = model.Holdout
	}
	for _, name := range []string{reportFile, orderFile} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return options, err
		}
		options.Extras = append(options.Extras, result.File{Name: name, Write: func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		}})
	}
	return options, nil
}
