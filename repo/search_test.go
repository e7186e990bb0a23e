package repo

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"chathub/chat"
	"chathub/chat/query"
)

var searchWords = strings.Fields(`c c++ C# what's foo.bar( foo AND band Café cafe ＧＯ go gopher 東京 京都 東 鍵 合鍵です ガイド ｶﾞｲﾄﾞ カイト * - ( 3.14 _x`)

func someWords(rng *rand.Rand, most int) (text string) {
	for range 1 + rng.IntN(most) {
		text += searchWords[rng.IntN(len(searchWords))] + []string{" ", " ", "", "\n"}[rng.IntN(4)]
	}
	return text
}

// stir makes one random change.
func (d *desk) stir(rng *rand.Rand) {
	listed, kind := d.list(ListQuery{}), rng.IntN(10)
	if len(listed) == 0 || kind < 2 {
		d.start(someWords(rng, 6))
		return
	}
	c := d.load(listed[rng.IntN(len(listed))].ID)
	var err error
	switch kind {
	case 2:
		_, err = d.Delete(c.ID)
	case 3:
		_, _, err = d.Rename(c.ID, someWords(rng, 3))
	case 4:
		log := d.log(LogQuery{})
		_, err = d.RestoreAll(d.t.Context(), log[rng.IntN(min(8, len(log)))].Hash)
	case 5:
		d.say(c.Through(""), someWords(rng, 6))
	default:
		d.say(c, someWords(rng, 6))
	}
	d.ok(err)
}

// files reads every chat from the work tree, with no help from the catalog.
func (d *desk) files() (chats []*chat.Chat) {
	for _, path := range strings.Fields(d.run("ls-files", "chats")) {
		c, err := chat.Decode([]byte(d.file(path)), path)
		d.ok(err)
		chats = append(chats, c)
	}
	return chats
}

func (d *desk) checkSearch(chats []*chat.Chat, typed string) (found int) {
	q, err := query.Parse(typed, false, time.Now())
	d.ok(err)
	want, got := map[string]bool{}, map[string]bool{}
	for _, c := range chats {
		for _, p := range query.Passages(c) {
			if q.Matches(&p) {
				want[c.ID+" "+p.Message] = true
			}
		}
	}
	hits, behind, err := d.Search(d.t.Context(), SearchQuery{Query: q, Wait: true})
	d.ok(err)
	for _, hit := range hits {
		got[hit.Chat+" "+hit.Message] = !behind
	}
	d.equal(fmt.Sprintf("the hits of %q", typed), got, want)
	return len(want)
}

func (d *desk) checkStats(chats []*chat.Chat) {
	months, messages := map[string]int{}, 0
	for _, c := range chats {
		for _, m := range c.All() {
			months[m.Time.Local().Format("2006-01")]++
			messages++
		}
	}
	stats, err := d.Stats(d.t.Context())
	d.ok(err)
	d.equal("the statistics", fmt.Sprint(stats.Chats, stats.Messages, stats.Months), fmt.Sprint(len(chats), messages, months))
}

func TestTheIndexAndTheStatisticsAgreeWithTheFiles(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			d, rng, found := newDesk(t), rand.New(rand.NewPCG(seed, 5)), 0
			for round := range 8 {
				for range 5 {
					d.stir(rng)
				}
				if round%3 == 2 {
					d = d.restart(true)
				}
				chats := d.files()
				for range 10 {
					found += d.checkSearch(chats, someWords(rng, 2))
					found += d.checkSearch(chats, `"`+someWords(rng, 2)+`"`)
				}
				d.checkStats(chats)
			}
			if found == 0 {
				t.Error("no query had a hit")
			}
		})
	}
}

func TestHistoryFindsWhatIsNowOnlyInPastCommits(t *testing.T) {
	d := newDesk(t)
	c, _ := d.start("Tea")
	before := d.head()
	d.say(c, "with lemon")
	_, err := d.Restore(t.Context(), c.ID, before)
	d.ok(err)
	q, err := query.Parse("lemon role:user", false, time.Now())
	d.ok(err)
	now, _, err := d.Search(t.Context(), SearchQuery{Query: q, Wait: true})
	d.ok(err)
	past, _, err := d.Search(t.Context(), SearchQuery{Query: q, Wait: true, History: true})
	d.ok(err)
	if len(now) > 0 || len(past) != 1 || !slices.ContainsFunc(d.loadAt(c.ID, past[0].Commit).Messages, func(m chat.Message) bool { return m.ID == past[0].Message }) {
		t.Fatalf("now it finds %+v, and in history %+v", now, past)
	}
}
