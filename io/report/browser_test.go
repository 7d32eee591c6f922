package report

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"github.com/netfit/netfit/sbm"
)

// startBrowser starts headless Chromium or Chrome, and skips the test if there is none.
func startBrowser(t *testing.T) *rod.Browser {
	program, found := launcher.LookPath()
	if !found || testing.Short() {
		t.Skip("needs Chromium or Chrome, and a run without -short")
	}
	process := launcher.New().Bin(program).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
	address, err := process.Launch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		process.Kill()
		process.Cleanup()
	})
	return rod.New().ControlURL(address).Timeout(5 * time.Minute).MustConnect()
}

// tab is an open report.
type tab struct {
	*rod.Page
	t *testing.T

	mutex sync.Mutex
	// faults lists console messages, exceptions, policy violations and requests.
	faults []string
}

// open shows a result's report, and fails the test if the page has any fault by its end.
func open(t *testing.T, browser *rod.Browser, r *sbm.Result, opts Options) *tab {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(render(t, r, opts)), 0o600); err != nil {
		t.Fatal(err)
	}
	page := &tab{Page: browser.MustPage().WithPanic(func(err any) { t.Fatal(err) }), t: t}
	page.watch()
	page.MustNavigate("file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/")).MustWaitLoad()
	t.Cleanup(func() {
		for _, fault := range page.takeFaults() {
			t.Error(fault)
		}
		page.MustClose()
	})
	return page
}

const endOfFaults = "end of faults"

func (p *tab) watch() {
	note := func(fault string) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.faults = append(p.faults, fault)
	}
	go p.EachEvent(
		func(e *proto.RuntimeConsoleAPICalled) { note(e.Args[0].Value.String()) },
		func(e *proto.RuntimeExceptionThrown) { note(e.ExceptionDetails.Exception.Description) },
		func(e *proto.LogEntryAdded) { note(e.Entry.Text) },
		func(e *proto.NetworkRequestWillBeSent) {
			if e.Type != proto.NetworkResourceTypeDocument || !strings.HasSuffix(e.Request.URL, "/report.html") {
				note("request for " + e.Request.URL)
			}
		},
	)()
}

// takeFaults returns the faults so far. Events come in order, so a last message shows that all have come.
func (p *tab) takeFaults() []string {
	p.MustEval(`text => console.log(text)`, endOfFaults)
	for p.GetContext().Err() == nil {
		p.mutex.Lock()
		faults, end := p.faults, slices.Index(p.faults, endOfFaults)
		p.faults = faults[end+1:]
		p.mutex.Unlock()
		if end >= 0 {
			return faults[:end]
		}
		time.Sleep(time.Millisecond)
	}
	return []string{"the page stopped answering"}
}

// texts returns the text of each element that a selector matches.
func (p *tab) texts(selector string) []string {
	var texts []string
	for _, text := range p.MustEval(`s => [...document.querySelectorAll(s)].map(e => e.textContent)`, selector).Arr() {
		texts = append(texts, text.Str())
	}
	return texts
}

func (p *tab) wantText(selector, want string) {
	p.t.Helper()
	if got := strings.Join(p.texts(selector), "|"); !strings.Contains(got, want) {
		p.t.Errorf("%s lacks %q: %.500s", selector, want, got)
	}
}

// search types a query and returns the names found.
func (p *tab) search(query string) []string {
	p.MustElement("#search input").MustSelectAllText().MustInput(query)
	return p.texts("#search td:first-child")
}

// saveFigure clicks a figure's button, and returns the texts in the saved file.
func (p *tab) saveFigure(id string) []string {
	dir := p.t.TempDir()
	wait := p.Browser().WaitDownload(dir)
	p.MustEval(`id => document.querySelector("#" + id + " button").click()`, id)
	download := wait()
	if download.SuggestedFilename != id+".svg" {
		p.t.Errorf("figure %s is saved as %s", id, download.SuggestedFilename)
	}
	file, err := os.Open(filepath.Join(dir, download.GUID))
	if err != nil {
		p.t.Fatal(err)
	}
	defer file.Close()

	var texts []string
	for decoder := xml.NewDecoder(file); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			p.t.Fatalf("figure %s: %v", id, err)
		}
		switch token := token.(type) {
		case xml.CharData:
			texts = append(texts, string(token))
		case xml.StartElement:
			drawn := []string{"svg", "g", "path", "rect", "circle", "text", "title"}
			if token.Name.Space != "http://www.w3.org/2000/svg" || !slices.Contains(drawn, token.Name.Local) {
				p.t.Errorf("figure %s has the element %v", id, token.Name)
			}
		}
	}
}
