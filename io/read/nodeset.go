package read

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/netfit/netfit/internal/bulk"
)

const (
	shardBits = 5
	shards    = 1 << shardBits
	// Numbers below this are always their own codes; marking them takes at most 4 MB.
	minNumberLimit = 1 << 24
)

// nodeSet gives each node name of one side a code. A small number is its own
// code and needs no table. Any other name has a negative code from a hash
// table, which is sharded so that threads can add to it together.
type nodeSet struct {
	numberLimit int32
	seed        maphash.Seed
	salt        uint64
	shards      [shards]shard
	// numbers marks the numbers in use, and starts is the node that each shard's first name becomes.
	numbers []numberWord
	starts  [shards + 1]int32
}

// numberWord marks 64 numbers, and has the node that the first of them becomes.
type numberWord struct {
	used  uint64
	first int32
}

type shard struct {
	slots []slot
	// text holds the names in order of arrival, each after its length.
	text  []byte
	count int32
}

// slot is empty if its code is 0.
type slot struct {
	key    uint64
	code   int32
	offset uint32
}

// mention is a name that waits for its code.
type mention struct {
	name []byte
	// key is a short name itself, or the hash of a long one.
	key  uint64
	code *int32
}

const shortName = 7

// newNodeSet takes the size of the input, if known, since the marks for numbers must stay well below it.
func newNodeSet(inputSize int64) *nodeSet {
	return &nodeSet{numberLimit: int32(min(max(inputSize/2, minNumberLimit), 1e9)), seed: maphash.MakeSeed(), salt: rand.Uint64()}
}

// key returns a short name's bytes and length as a number, and a long name's hash.
func (n *nodeSet) key(name []byte) uint64 {
	if len(name) > shortName {
		return maphash.Bytes(n.seed, name) | 1<<63
	}
	var word uint64
	if cap(name) >= 8 {
		word = binary.LittleEndian.Uint64(name[:8]) & (1<<(8*len(name)) - 1)
	} else {
		for i, c := range name {
			word |= uint64(c) << (8 * i)
		}
	}
	return word | uint64(len(name))<<56
}

// queue holds one thread's mentions of one set.
type queue struct {
	set *nodeSet
	// mentions has those that the set lacks, and after them a batch not yet looked up.
	mentions []mention
	unknown  int
}

const lookUpBatch = 64

// encode sets a name's code, at once or by the time that the queue is flushed and its rest added.
func (q *queue) encode(name []byte, code *int32) {
	if number, ok := smallNumber(name); ok && number < q.set.numberLimit {
		*code = number
		return
	}
	if len(q.mentions) == cap(q.mentions) {
		q.mentions = slices.Grow(q.mentions, max(len(q.mentions), 2*lookUpBatch))
	}
	if q.mentions = append(q.mentions, mention{name, q.set.key(name), code}); len(q.mentions) == q.unknown+lookUpBatch {
		q.flush()
	}
}

// warm touches a batch's slots and then their texts, so that the cache misses overlap.
func (n *nodeSet) warm(batch []mention) {
	var offsets [lookUpBatch]uint32
	for i := range batch {
		if s, hash := n.shardOf(batch[i].key); s.count > 0 {
			offsets[i] = s.slots[hash>>20&uint64(len(s.slots)-1)].offset
		}
	}
	touched := byte(0)
	for i := range batch {
		if s, _ := n.shardOf(batch[i].key); s.count > 0 && len(batch[i].name) > shortName {
			touched += s.text[offsets[i]]
		}
	}
	runtime.KeepAlive(touched) // or the compiler drops the loads
}

// flush gives the batch's known names their codes.
func (q *queue) flush() {
	batch, n := q.mentions[q.unknown:], q.set
	n.warm(batch)
	for i := range batch {
		m := &batch[i]
		if s, hash := n.shardOf(m.key); s.count > 0 {
			if *m.code = s.find(m, hash).code; *m.code != 0 {
				continue
			}
		}
		q.mentions[q.unknown] = *m
		q.unknown++
	}
	q.mentions = q.mentions[:q.unknown]
}

func (n *nodeSet) shardOf(key uint64) (s *shard, hash uint64) {
	hash = n.hash(key)
	return &n.shards[hash>>(64-shardBits)], hash
}

func (n *nodeSet) hash(key uint64) uint64 {
	high, low := bits.Mul64(key^n.salt, 0x9e3779b97f4a7c15)
	return (high ^ low) * 0xbf58476d1ce4e5b9
}

// find returns the slot that holds a name or else would. The shard must have slots.
func (s *shard) find(m *mention, hash uint64) *slot {
	for i := hash >> 20; ; i++ {
		slot := &s.slots[i&uint64(len(s.slots)-1)]
		if slot.code == 0 || slot.key == m.key && (len(m.name) <= shortName || string(s.nameAt(slot.offset)) == string(m.name)) {
			return slot
		}
	}
}

func (s *shard) nameAt(offset uint32) []byte {
	return s.text[offset+4:][:binary.LittleEndian.Uint32(s.text[offset:])]
}

// add gives codes to the names that fall in one of several parts of the table. Threads may add to different parts together.
func (n *nodeSet) add(waiting []mention, part, parts int) {
	for i := range waiting {
		m := &waiting[i]
		s, hash := n.shardOf(m.key)
		if index := int32(hash >> (64 - shardBits)); int(index)*parts>>shardBits == part {
			*m.code = n.insert(m, ^(s.count<<shardBits | index))
		}
	}
}

// insert returns a name's code, which is the given negative one if the name is new.
func (n *nodeSet) insert(m *mention, code int32) int32 {
	s, hash := n.shardOf(m.key)
	if 3*int(s.count) >= 2*len(s.slots) {
		n.grow(s)
	}
	found := s.find(m, hash)
	if found.code == 0 {
		*found = slot{m.key, code, uint32(len(s.text))}
		s.text = append(binary.LittleEndian.AppendUint32(s.text, uint32(len(m.name))), m.name...)
		s.count++
	}
	return found.code
}

func (n *nodeSet) grow(s *shard) {
	old := s.slots
	s.slots = make([]slot, max(16, 2*len(old)))
	for _, moved := range old {
		if moved.code != 0 {
			i, mask := n.hash(moved.key)>>20, uint64(len(s.slots)-1)
			for s.slots[i&mask].code != 0 {
				i++
			}
			s.slots[i&mask] = moved
		}
	}
}

// size returns the number of names in the table and the bytes that they take.
func (n *nodeSet) size() (names int, bytes int64) {
	for i := range n.shards {
		names, bytes = names+int(n.shards[i].count), bytes+int64(len(n.shards[i].text))
	}
	return names, bytes
}

// mark notes that a code is in use. Threads may call it together.
func (n *nodeSet) mark(code int32) {
	if code >= 0 {
		if word, bit := &n.numbers[code>>6].used, uint64(1)<<(code&63); atomic.LoadUint64(word)&bit == 0 {
			atomic.OrUint64(word, bit)
		}
	}
}

// number turns the marked codes into nodes from the given one on, numbers first and in order. It returns the next node.
func (n *nodeSet) number(node int32) int32 {
	for i := range n.numbers {
		n.numbers[i].first = node
		node += int32(bits.OnesCount64(n.numbers[i].used))
	}
	for i := range n.shards {
		n.starts[i] = node
		node += n.shards[i].count
	}
	return node
}

func (n *nodeSet) node(code int32) int32 {
	if code < 0 {
		return n.starts[^code&(shards-1)] + ^code>>shardBits
	}
	word := &n.numbers[code>>6]
	return word.first + int32(bits.OnesCount64(word.used&(1<<(code&63)-1)))
}

// spell writes each node's name in its place.
func (n *nodeSet) spell(runner bulk.Runner, names []string) error {
	const wordsPerTask = 64
	return runner.Run(shards+(len(n.numbers)+wordsPerTask-1)/wordsPerTask, func(_, task int) {
		if task < shards {
			s := &n.shards[task]
			text, at := string(s.text), 0
			for i := range s.count {
				end := at + 4 + len(s.nameAt(uint32(at)))
				names[n.starts[task]+i], at = text[at+4:end], end
			}
			return
		}
		first := (task - shards) * wordsPerTask
		var digits texts
		for i := first; i < min(first+wordsPerTask, len(n.numbers)); i++ {
			for used := n.numbers[i].used; used != 0; used &= used - 1 {
				digits.bytes = strconv.AppendInt(digits.bytes, int64(i<<6+bits.TrailingZeros64(used)), 10)
				digits.ends = append(digits.ends, uint32(len(digits.bytes)))
			}
		}
		text, start := string(digits.bytes), uint32(0)
		for i, end := range digits.ends {
			names[int(n.numbers[first].first)+i], start = text[start:end], end
		}
	})
}
