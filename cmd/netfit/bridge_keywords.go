package main

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

const quotedPattern = `"(?:[^"\\]|\\.)*"`

var (
	// mention matches quoted text, or a flag with the word after it.
	mention = regexp.MustCompile(quotedPattern + `|(^|[ (])--?([a-z][a-z\d-]*)(?: (` + quotedPattern + `|\w+(?:[-.,]+\w+)*))?`)
	// suggestion matches a command line that ends a message, and shellWords each of its words.
	suggestion = regexp.MustCompile(`(^|: )netfit ([a-z]+) (.*)$`)
	shellWords = regexp.MustCompile(`(?:'[^']*'|\\'|[^ '])+`)
	// badValue matches the flag parser's own complaint.
	badValue = regexp.MustCompile(`invalid (?:boolean )?value (".*") for (?:flag )?-([\w-]+): .*`)
)

// keywords rewrites the flags in a message as a language's keyword arguments.
type keywords struct {
	equals, truth string
	// prefix comes before a command's name in that of its function.
	prefix string
	flags  map[string]cli.DocGenerationFlag
}

func newKeywords(language string, commands []*cli.Command) keywords {
	k := keywords{"=", "True", "netfit.", map[string]cli.DocGenerationFlag{}}
	if language == "r" {
		k.equals, k.truth, k.prefix = " = ", "TRUE", "netfit_"
	}
	for _, command := range slices.Backward(commands) { // fit's meaning of a name wins
		for _, flag := range command.Flags {
			for _, name := range flag.Names() {
				k.flags[name] = flag.(cli.DocGenerationFlag)
			}
		}
	}
	return k
}

func keywordOf(flag string) string { return strings.ReplaceAll(flag, "-", "_") }

// reword leaves quoted text alone, since that is the user's.
func (k keywords) reword(text string) string {
	if at := suggestion.FindStringSubmatchIndex(text); at != nil {
		return k.reword(text[:at[3]]) + k.call(text[at[4]:at[5]], shellWords.FindAllString(text[at[6]:], -1))
	}
	text = badValue.ReplaceAllString(text, "--$2 cannot be $1")
	return mention.ReplaceAllStringFunc(text, func(found string) string {
		parts := mention.FindStringSubmatch(found)
		before, name, next := parts[1], parts[2], parts[3]
		flag, known := k.flags[name]
		if !known {
			return found
		}
		if len(name) == 1 && name != "k" {
			name = flag.Names()[0]
		}
		keyword := before + keywordOf(name)
		_, rest, _ := strings.Cut(found, parts[2])
		if !flag.TakesValue() {
			return keyword + k.equals + k.truth + rest
		}
		if value, ok := literal(flag, next); ok {
			return keyword + k.equals + value
		}
		return keyword + strings.TrimRight(k.equals, " ") + rest
	})
}

// call spells a command line as a function call. Dots stand for the files, which are the caller's data.
func (k keywords) call(command string, words []string) string {
	arguments := []string{"..."}
	for i, word := range words {
		name := strings.TrimLeft(word, "-")
		flag, known := k.flags[name]
		if !known || name == word {
			continue
		}
		value := k.truth
		if typeOf(flag) == "file" {
			value = "..."
		} else if flag.TakesValue() && i+1 < len(words) {
			value = strings.ReplaceAll(strings.Trim(words[i+1], "'"), `'\''`, "'")
			if _, err := strconv.ParseFloat(value, 64); err != nil {
				value = strconv.Quote(value)
			}
		}
		arguments = append(arguments, keywordOf(name)+k.equals+value)
	}
	function := strings.Replace(k.prefix+command, "netfit_fit", "netfit", 1)
	return function + "(" + strings.Join(arguments, ", ") + ")"
}

// literal spells the word after a flag as its value, unless it is only the sentence going on.
func literal(flag cli.DocGenerationFlag, word string) (value string, ok bool) {
	_, notNumber := strconv.ParseFloat(word, 64)
	usageWords := strings.FieldsFunc(flag.GetUsage(), func(r rune) bool { return strings.ContainsRune(" ,:;|`()", r) })
	switch {
	case word == "" || slices.Contains(strings.Fields("a and as by for from in is names of on or that the to with"), word):
		return "", false
	case notNumber == nil || word[0] == '"' || strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "":
		return word, true
	}
	return strconv.Quote(word), word[0] <= '9' || slices.Contains(usageWords, word)
}
