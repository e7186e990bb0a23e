package gitstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

// prose makes text that compresses about as well as a conversation.
type prose struct {
	*rand.Rand
	zipf *rand.Zipf
}

func newProse() prose {
	random := rand.New(rand.NewSource(1))
	return prose{random, rand.NewZipf(random, 1.1, 2, 20_000)}
}

// grow adds a message of some size near the end of a file, as a turn does.
func (p prose) grow(file []byte, size int) []byte {
	const closing = "\n  ]\n}\n"
	next := fmt.Appendf(bytes.Clone(bytes.TrimSuffix(file, []byte(closing))), ",\n    {\"id\": \"%012x\", \"content\": \"", p.Int63n(1<<48))
	for end := len(next) + size; len(next) < end; {
		next = fmt.Appendf(next, "%x ", p.zipf.Uint64()*40503%0xfffff)
	}
	return append(next, "\"}"+closing...)
}

func datedPath(n int) string {
	return fmt.Sprintf("chats/%d/%02d/%02d/%016x.json", 2020+n/2688, n/224%12+1, n/8%28+1, uint64(n)*0x9e3779b97f4a7c15)
}

func (f fixture) diskUse() (size int64) {
	must(f.t, filepath.Walk(f.objects.dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return err
	}))
	return size
}

func TestPacksStayFewAndAboutAsSmallAsGits(t *testing.T) {
	f, text := newFixture(t), newProse()
	files := make([][]byte, 20)
	for range 40 {
		must(t, f.Write(func(tx *Tx) (err error) {
			for _, n := range text.Perm(len(files))[:12] {
				files[n] = text.grow(files[n], 1000)
				_, err = tx.Commit("turn", Put(datedPath(n), files[n]))
			}
			return err
		}))
		must(t, f.Pack(t.Context()))
		if packs, _ := f.objects.packNames(); len(packs) > packLimit {
			t.Fatalf("%d packs", len(packs))
		}
	}
	packs, _ := f.objects.packNames()
	must(t, f.repack(t.Context(), repacking{packs: packs}))
	f.sound()
	ours := f.diskUse()
	f.git("gc", "-q", "--aggressive")
	if gits := f.diskUse(); ours > gits*3/2 {
		t.Fatalf("%d bytes, and %d after git gc", ours, gits)
	}
}

func TestLooseObjectsArePackedWhenDueAndWhileOthersWrite(t *testing.T) {
	f := newFixture(t)
	f.save(put("a", "1"))
	equal(t, "due", f.PackDue(), false)
	for i, sampled := 0, 0; sampled < 45; i++ {
		if text := fmt.Sprint(i); BlobHash([]byte(text))[0] < 4 {
			sampled++
			f.save(put("a", text))
		}
	}
	equal(t, "due", f.PackDue(), true)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	equal(t, "cancelled", errors.Is(f.Pack(cancelled), context.Canceled), true)
	must(t, f.Locked(func() error { return f.Pack(t.Context()) }))
	equal(t, "loose objects", f.git("count-objects"), "0 objects, 0 kilobytes")
	f.sound()
}

func TestADamagedPackIsNamedAndNotRemoved(t *testing.T) {
	f := newFixture(t)
	must(t, f.Write(func(tx *Tx) error {
		_, err := tx.Commit("large", Put("a", newProse().grow(nil, 2*maxLooseBytes)))
		return err
	}))
	packs, _ := f.objects.packNames()
	path := packs[0] + ".pack"
	data, err := os.ReadFile(path)
	must(t, err)
	data[len(data)/2] ^= 0xff
	must(t, errors.Join(os.Remove(path), os.WriteFile(path, data, 0o444)))
	_, err = openFixture(t, f.dir).ReadFile(f.head(), "a")
	failsWith(t, err, path+" is damaged")
	failsWith(t, f.repack(t.Context(), repacking{packs: packs}), "is damaged")
	equal(t, "still there", exists(path), true)
}

func TestDeltasRebuildTheirTarget(t *testing.T) {
	text := newProse()
	for range 200 {
		base := text.grow(nil, 1<<text.Intn(18))
		target := bytes.Clone(base)
		for range text.Intn(3) {
			from := text.Intn(len(target))
			to := from + text.Intn(len(target)-from)/4
			target = append(append(bytes.Clone(target[:from]), text.grow(nil, text.Intn(600))...), target[to:]...)
		}
		if delta := makeDelta(base, target); delta != nil {
			rebuilt, err := packfile.PatchDelta(base, delta)
			must(t, err)
			equal(t, "rebuilt", BlobHash(rebuilt), BlobHash(target))
		}
	}
}
