package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// usageError is a fault in the command line, as opposed to one in the data.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func badFlag(c *cli.Context, err error, _ bool) error {
	return usagef("%w; see %s --help", err, c.Command.HelpName)
}

// arguments returns the command's arguments, which must be as many as their names.
func arguments(c *cli.Context, names ...string) ([]string, error) {
	args := c.Args().Slice()
	switch {
	case len(args) < len(names):
		return nil, badFlag(c, fmt.Errorf("%s is missing", names[len(args)]), true)
	case len(args) > len(names):
		return nil, badFlag(c, fmt.Errorf("unexpected argument %q", args[len(names)]), true)
	}
	if first := slices.Index(args, "-"); first >= 0 && slices.Contains(args[first+1:], "-") {
		return nil, usagef("only one file can come from standard input")
	}
	return args, nil
}

// oneOf fails unless a flag is absent or has one of the given values.
func oneOf(c *cli.Context, flag string, values ...string) error {
	if c.IsSet(flag) && !slices.Contains(values, c.String(flag)) {
		return usagef("--%s must be one of %s, not %q", flag, strings.Join(values, ", "), c.String(flag))
	}
	return nil
}

// flagsFirst moves a command's flags ahead of its arguments, since the parser
// stops looking for flags at the first argument.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) < 2 || app.Command(args[1]) == nil {
		return args
	}
	command := app.Command(args[1])
	flags, others := slices.Clone(args[:2]), []string{"--"}
	for i := 2; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return slices.Concat(flags, others, args[i+1:])
		case arg == "-h" || arg == "--help":
			return append(flags[:2], arg)
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			others = append(others, arg)
		case !takesValue(command, strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case i+1 == len(args):
			return append(flags, arg) // for the parser to report
		default:
			flags = append(flags, arg, args[i+1])
			i++
		}
	}
	return slices.Concat(flags, others)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		_, isSwitch := flag.(*cli.BoolFlag)
		return !isSwitch && slices.Contains(flag.Names(), name)
	})
}

func seedFlag() cli.Flag {
	return &cli.Uint64Flag{Name: "seed", Usage: "seed `N` of the random numbers"}
}

func threadsFlag() cli.Flag {
	return &cli.IntFlag{Name: "threads", Usage: "use at most `N` cores; the output is the same", DefaultText: "all"}
}

func quietFlag() cli.Flag {
	return switchFlag("quiet", "print no summary and no progress", "q")
}

func forceFlag() cli.Flag { return switchFlag("force", "replace earlier output") }

func jsonFlag() cli.Flag { return switchFlag("json", "print JSON") }

func switchFlag(name, usage string, aliases ...string) *cli.BoolFlag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

// outputFlag is -o, whose value is c.String("output").
func outputFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: usage}
}
