package reading

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/netfit/netfit/graph"
)

// network is a random graph without loops, of ten edges a node, in no order.
type network struct{ nodes, edges int }

func (n network) each(use func(from, to int)) {
	random := rand.New(rand.NewPCG(1, 1))
	for range n.edges {
		from := random.IntN(n.nodes)
		use(from+1, (from+1+random.IntN(n.nodes-1))%n.nodes+1)
	}
}

// simple returns the graph without its repeats, for the formats that list each node's neighbours.
func (n network) simple() (*graph.Graph, error) {
	list, seen := graph.EdgeList{}, map[graph.Edge]bool{}
	for node := range n.nodes {
		list.Names = append(list.Names, strconv.Itoa(node+1))
	}
	n.each(func(from, to int) {
		if e := (graph.Edge{From: int32(min(from, to) - 1), To: int32(max(from, to) - 1)}); !seen[e] {
			seen[e], list.Edges = true, append(list.Edges, e)
		}
	})
	return graph.New(list)
}

type writer func(io.Writer, network) error

// text writes a head that may use the numbers of nodes and edges, the nodes, a middle, the edges and a tail.
func text(head, node, middle, edge, tail string) writer {
	return func(w io.Writer, n network) error {
		if head != "" {
			fmt.Fprintf(w, head+"%.0[3]s", n.nodes, n.edges, "")
		}
		for i := 1; node != "" && i <= n.nodes; i++ {
			fmt.Fprintf(w, node, i)
		}
		fmt.Fprint(w, middle)
		n.each(func(from, to int) { fmt.Fprintf(w, edge, from, to) })
		_, err := fmt.Fprint(w, tail)
		return err
	}
}

func writers() map[string]writer {
	numbers := text("", "", "", "%d %d\n", "")
	return map[string]writer{
		"numbers.txt": numbers,
		"names.txt":   text("", "", "", "user%d user%d\n", ""),
		"values.csv":  text("source,target,weight\n", "", "", "\"n %d\",\"n %d\",%[1]d\n", ""),
		"graph.gz": func(w io.Writer, n network) error {
			z := gzip.NewWriter(w)
			defer z.Close()
			return numbers(z, n)
		},
		"graph.zst": func(w io.Writer, n network) error {
			z, err := zstd.NewWriter(w)
			if err != nil {
				return err
			}
			defer z.Close()
			return numbers(z, n)
		},
		"graph.graphml": text(`<graphml><graph edgedefault="undirected">`, "<node id=\"v%d\"/>\n", "", "<edge source=\"v%d\" target=\"v%d\"/>\n", "</graph></graphml>"),
		"graph.gexf":    text("<gexf><graph><nodes>", "<node id=\"%d\" label=\"v%[1]d\"/>\n", "</nodes><edges>", "<edge source=\"%d\" target=\"%d\"/>\n", "</edges></graph></gexf>"),
		"graph.gml":     text("graph [\n", "node [ id %d label \"v%[1]d\" ]\n", "", "edge [ source %d target %d ]\n", "]"),
		"graph.dot":     text("graph {\n", "", "", "%d -- %d;\n", "}"),
		"graph.net":     text("*Vertices %d\n", "%d \"v%[1]d\"\n", "*Edges\n", "%d %d\n", ""),
		"graph.mtx":     text("%%%%MatrixMarket matrix coordinate pattern general\n%d %[1]d %d\n", "", "", "%d %d\n", ""),
		"out.konect":    text("%% sym unweighted\n%% %[2]d %[1]d %[1]d\n", "", "", "%d %d\n", ""),
		"graph.sif":     text("", "", "", "v%d pp v%d\n", ""),
		"graph.metis":   writeMETIS,
		"matrix.csv":    writeMatrix,
		"graph.xlsx":    writeWorkbook,
		"graph.parquet": writeParquet,
	}
}

func writeMETIS(w io.Writer, n network) error {
	g, err := n.simple()
	if err != nil {
		return err
	}
	fmt.Fprintln(w, g.NodeCount(), g.EdgeCount())
	for node := range g.NodeCount() {
		for _, neighbour := range g.Out(node) {
			fmt.Fprint(w, neighbour+1, " ")
		}
		fmt.Fprintln(w)
	}
	return nil
}

// writeMatrix writes an incidence matrix of a fixed width, so that its cells grow as its edges do.
func writeMatrix(w io.Writer, n network) error {
	const columns = 100
	for column := range columns {
		fmt.Fprint(w, ",event", column)
	}
	for node := range n.nodes {
		fmt.Fprint(w, "\nv", node)
		for column := range columns {
			fmt.Fprint(w, ",", (node+column)%10/9)
		}
	}
	return nil
}

func writeWorkbook(w io.Writer, n network) error {
	book := excelize.NewFile()
	defer book.Close()
	sheet, err := book.NewStreamWriter("Sheet1")
	row := 0
	n.each(func(from, to int) {
		if row++; err == nil {
			err = sheet.SetRow("A"+strconv.Itoa(row), []any{from, to})
		}
	})
	if err == nil {
		err = sheet.Flush()
	}
	if err != nil {
		return err
	}
	return book.Write(w)
}

func writeParquet(w io.Writer, n network) error {
	type edge struct{ Source, Target int64 }
	var rows []edge
	n.each(func(from, to int) { rows = append(rows, edge{int64(from), int64(to)}) })
	return parquet.Write(w, rows)
}

// create writes one of the writers' files and returns its path.
func create(b *testing.B, name string, edges int) string {
	path := filepath.Join(b.TempDir(), name)
	f, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	w := bufio.NewWriter(f)
	if err = writers()[name](w, network{edges / 10, edges}); err == nil {
		err = w.Flush()
	}
	if err != nil {
		b.Fatal(err)
	}
	return path
}
