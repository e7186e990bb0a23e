package gitstore

import (
	"fmt"
	"testing"
	"time"
)

// fill commits n files of 20 KB, one commit each.
func (f fixture) fill(n int) {
	text := newProse()
	for start := 0; start < n; start += 1000 {
		must(f.t, f.Write(func(tx *Tx) (err error) {
			for i := start; i < min(start+1000, n) && err == nil; i++ {
				_, err = tx.Commit("import", Put(datedPath(i), text.grow(nil, 20_000)))
			}
			return err
		}))
	}
	must(f.t, f.Pack(f.t.Context()))
}

// BenchmarkSave commits one message, synced to disk, beside `git add` and `git commit`, which sync nothing.
func BenchmarkSave(b *testing.B) {
	for _, chats := range []int{100, 10_000} {
		f, text := newFixture(b), newProse()
		f.fill(chats)
		path, file := datedPath(chats-1), text.grow(nil, 20_000)
		b.Run(fmt.Sprint("chats=", chats, "/gitstore"), func(b *testing.B) {
			for b.Loop() {
				f.save(Put(path, text.grow(file, 1000)))
			}
		})
		f.git("status")
		b.Run(fmt.Sprint("chats=", chats, "/git"), func(b *testing.B) {
			for b.Loop() {
				f.edit(path, string(text.grow(file, 1000)))
				f.git("add", path)
				f.git("commit", "-qm", "save")
			}
		})
	}
}

// BenchmarkLongLife takes 20,000 turns with no git program, packing in the background as the app does. Most
// turns continue the latest chat, some start one, and some return to an old one.
func BenchmarkLongLife(b *testing.B) {
	for b.Loop() {
		f, text := newFixture(b), newProse()
		nudge, packed := make(chan bool, 1), make(chan error)
		go func() {
			var err error
			for range nudge {
				if err == nil {
					err = f.Pack(b.Context())
				}
			}
			packed <- err
		}()
		chats, current, mostPacks := 1, 0, 0
		var slowest time.Duration
		for range 20_000 {
			if dice := text.Intn(20); dice < 2 {
				current, chats = chats, chats+1
			} else if dice == 2 {
				current = text.Intn(chats)
			}
			for _, size := range []int{200, 1500} {
				file, start := text.grow([]byte(f.onDisk(datedPath(current))), size), time.Now()
				f.save(Put(datedPath(current), file))
				slowest = max(slowest, time.Since(start))
			}
			select {
			case nudge <- true:
			default:
			}
			packs, _ := f.objects.packNames()
			mostPacks = max(mostPacks, len(packs))
		}
		close(nudge)
		must(b, <-packed)
		f.sound()
		ours := f.diskUse()
		f.git("repack", "-qadf")
		f.git("gc", "-q")
		b.ReportMetric(float64(ours)/1e6, "MB")
		b.ReportMetric(float64(ours)/float64(f.diskUse()), "×git-gc")
		b.ReportMetric(float64(mostPacks), "most-packs")
		b.ReportMetric(slowest.Seconds()*1000, "slowest-save-ms")
	}
}
