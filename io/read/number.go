package read

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/netfit/netfit/internal/sheet"
)

// isMissing reports what spreadsheets, R, pandas and databases write for an unknown value.
func isMissing(cell []byte) bool { return sheet.IsMissing(cell) }

func isNumber(text string) bool {
	if _, ok := parseNumber([]byte(text), '.'); ok {
		return true
	}
	_, ok := parseNumber([]byte(text), ',')
	return ok
}

// smallNumber reads up to nine digits with no leading zero: a number that can be written back as it was.
func smallNumber(text []byte) (n int32, ok bool) {
	if len(text) == 0 || len(text) > 9 || text[0] == '0' && len(text) > 1 {
		return 0, false
	}
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + int32(c-'0')
	}
	return n, true
}

// parseNumber reads a number that has the given decimal mark, and may have
// thousands separators, a currency or a per cent sign.
func parseNumber(text []byte, mark byte) (float64, bool) {
	if x, ok := parseShort(text, mark); ok {
		return x, true
	}
	if len(text) == 0 || text[0]|0x20 >= 'a' && text[0]|0x20 <= 'z' && text[0]|0x20 != 'i' {
		return 0, false
	}
	if mark == '.' && !bytes.ContainsAny(text, "_nN") || bytes.HasSuffix(bytes.ToLower(text), []byte("inf")) || bytes.HasSuffix(text, []byte("nfinity")) {
		if x, err := strconv.ParseFloat(string(text), 64); err == nil || errors.Is(err, strconv.ErrRange) {
			return x, true
		}
	}
	return parseFormatted(string(text), mark)
}

// parseShort reads up to 15 plain digits, for which one division rounds correctly.
func parseShort(text []byte, mark byte) (float64, bool) {
	sign := 1.0
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	if len(text) == 0 || len(text) > 15 {
		return 0, false
	}
	whole, decimals := int64(0), 0
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			whole = whole*10 + int64(c-'0')
		case c == mark && decimals == 0 && i < len(text)-1:
			decimals = len(text) - 1 - i
		default:
			return 0, false
		}
	}
	return sign*float64(whole)/math.Pow10(decimals) + 0, true
}

func parseFormatted(text string, mark byte) (float64, bool) {
	const decoration = "$€£¥ \u00a0\u202f"
	text, percent := strings.CutSuffix(strings.ReplaceAll(text, "−", "-"), "%")
	text, sign := strings.Trim(text, decoration), ""
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		text, sign = strings.Trim(text[1:], decoration), text[:1]
	}
	whole, fraction, marked := strings.Cut(text, string(mark))
	groups := strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune(".,'’ \u00a0\u202f", r) })
	if len(groups) == 1 && groups[0] != whole || len(groups) == 0 && whole != "" {
		return 0, false
	}
	for i, group := range groups {
		if i > 0 && len(group) != 3 || i == 0 && len(groups) > 1 && (len(group) > 3 || group[0] == '0') {
			return 0, false
		}
	}
	if text = sign + strings.Join(groups, ""); marked {
		text += "." + fraction
	}
	if percent {
		text += "e-2"
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && strings.Trim(text, "0123456789.+-eE") == ""
}

const firstUnixTime, lastUnixTime = 1e8, 4.2e9 // 1973 and 2103

// looksLikeTimes reports numbers that are all Unix times, from seconds to
// nanoseconds, or all years, or all dates like 20240131 or 20240131235959.
func looksLikeTimes(numbers []float64) bool {
	const first, last = firstUnixTime, lastUnixTime
	if !slices.ContainsFunc(numbers, func(x float64) bool { return x > 0 }) {
		return false
	}
	within := func(low, high float64) func(float64) bool {
		return func(x float64) bool { return x >= low && x <= high || x == 0 } // 0 stands for an unknown time
	}
	for _, isTime := range []func(float64) bool{
		within(first, last), within(first*1e3, last*1e3), within(first*1e6, last*1e6), within(first*1e9, last*1e9),
		func(x float64) bool { return x >= 1800 && x <= 2100 && x == math.Trunc(x) },
		isPackedDate, func(x float64) bool { return isPackedDate(math.Floor(x / 1e6)) },
	} {
		if allKnown(numbers, isTime) {
			return true
		}
	}
	return false
}

// allKnown reports whether every number that is not NaN passes a test.
func allKnown(numbers []float64, test func(float64) bool) bool {
	for _, x := range numbers {
		if !math.IsNaN(x) && !test(x) {
			return false
		}
	}
	return true
}
