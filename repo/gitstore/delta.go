package gitstore

import (
	"encoding/binary"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// maxDepth is the longest chain of deltas that we make, as it is for git.
const maxDepth = 50

// makeDelta encodes target in terms of base, or returns nil if that gains too little. Nearly every change is
// in one place, such as a new message or one entry of a tree, and needs no search for matches.
func makeDelta(base, target []byte) []byte {
	const worthSearching = 256
	start := 0
	for start < min(len(base), len(target)) && base[start] == target[start] {
		start++
	}
	end := 0
	for end < min(len(base), len(target))-start && base[len(base)-1-end] == target[len(target)-1-end] {
		end++
	}
	changed := target[start : len(target)-end]
	var delta []byte
	if len(changed) > worthSearching && len(base)-start-end > worthSearching {
		delta = packfile.DiffDelta(base, target)
	} else {
		delta = binary.AppendUvarint(binary.AppendUvarint(make([]byte, 0, 32), uint64(len(base))), uint64(len(target)))
		delta = appendCopy(delta, 0, start)
		for ; len(changed) > 0; changed = changed[min(len(changed), 0x7f):] {
			n := min(len(changed), 0x7f)
			delta = append(append(delta, byte(n)), changed[:n]...)
		}
		delta = appendCopy(delta, len(base)-end, end)
	}
	if len(delta) >= len(target)*3/4 {
		return nil
	}
	return delta
}

// appendCopy adds instructions to copy a range of the base. Zero bytes of the two numbers are left out.
func appendCopy(delta []byte, offset, size int) []byte {
	for size > 0 {
		n, op := min(size, 0xffff), len(delta)
		delta = append(delta, 0x80)
		for i, numbers := 0, uint64(offset)|uint64(n)<<32; numbers != 0; i, numbers = i+1, numbers>>8 {
			if b := byte(numbers); b != 0 {
				delta[op] |= 1 << i
				delta = append(delta, b)
			}
		}
		offset, size = offset+n, size-n
	}
	return delta
}
