// Command netfit fits stochastic block models to networks. Run it with --help
// for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"
)

const version = "0.1.0"

// Exit codes. A signal gives exitSignal plus its number, as in a shell.
const (
	exitBadData  = 1
	exitBadUsage = 2
	exitSignal   = 128
)

// cleanUpTime is how long an interrupted command may take to remove what it had
// begun to write. One that is blocked on a pipe would never notice.
const cleanUpTime = 600 * time.Millisecond

func commands() []*cli.Command {
	return []*cli.Command{
		// Fitting and judging partitions.
		fitCommand(), statsCommand(), scoreCommand(), compareCommand(), poolCommand(),

		// Using a saved fit.
		predictCommand(), assignCommand(), checkCommand(),

		// Simulation.
		generateCommand(), sweepCommand(),
	}
}

func main() {
	tuneCollector()
	os.Exit(runUntilSignal(os.Args))
}

func runUntilSignal(args []string) int {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	finished := make(chan int, 1)
	go func() { finished <- run(ctx, args) }()

	var received os.Signal
	select {
	case code := <-finished:
		return code
	case received = <-signals:
		cancel()
	}
	select {
	case code := <-finished:
		if code == 0 {
			return 0 // the signal came too late to undo anything
		}
	case <-time.After(cleanUpTime):
		if onTerminal() {
			fmt.Fprintln(os.Stderr) // the progress bar is still there
		}
	}
	fmt.Fprintln(os.Stderr, "netfit: interrupted")
	return exitSignal + int(received.(syscall.Signal))
}

// run carries out a command line and returns the exit code.
func run(ctx context.Context, args []string) int {
	app := newApp()
	ctx = attachBridge(ctx, app)
	err := app.RunContext(ctx, flagsFirst(app, args))
	if err == nil {
		return 0
	}
	if ctx.Err() == nil {
		fmt.Fprintln(app.ErrWriter, "netfit:", oneLine(err.Error()))
	}
	_, misused := errors.AsType[usageError](err)
	_, noSuchTopic := errors.AsType[cli.ExitCoder](err)
	if misused || noSuchTopic {
		return exitBadUsage
	}
	return exitBadData
}

func newApp() *cli.App {
	app := &cli.App{
		Name:           "netfit",
		Usage:          "find the groups and roles in a network, with honest uncertainty",
		UsageText:      "netfit fit edges.csv -o result\nnetfit COMMAND --help",
		Version:        version,
		ErrWriter:      os.Stderr,
		Commands:       commands(),
		Action:         noCommand,
		OnUsageError:   badFlag,
		ExitErrHandler: func(*cli.Context, error) {}, // run decides the exit code
	}
	for _, command := range app.Commands {
		command.OnUsageError = badFlag
		command.HideHelpCommand = true // a file may be called "help"
		command.Before = limitThreads
	}
	return app
}

func noCommand(c *cli.Context) error {
	if c.Args().Present() {
		return usagef("there is no command %q; see netfit --help", c.Args().First())
	}
	c.App.Writer = c.App.ErrWriter
	if err := cli.ShowAppHelp(c); err != nil {
		return err
	}
	return usagef("give a command")
}

// limitThreads holds the whole process to --threads, the garbage collector included.
func limitThreads(c *cli.Context) error {
	threads := c.Int("threads")
	if threads < 0 {
		return usagef("--threads must be at least 1, or 0 for every core")
	}
	if threads > 0 && threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(threads)
	}
	return nil
}
