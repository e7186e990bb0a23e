package repo

import (
	"cmp"
	"context"
	"slices"
	"time"

	"chathub/chat"
	"chathub/repo/catalog"
	"chathub/repo/gitstore"
)

// Counts are sums over some messages.
type Counts = catalog.Counts

// Stats count the chats of now, archived ones included, and their messages on every branch. Times are local.
type Stats struct {
	Chats int
	Counts
	Days    map[string]int // messages by YYYY-MM-DD
	Months  map[string]int // by YYYY-MM
	Hours   [24]int
	Models  []Share // the most replies first; the one with no name has the messages with no label
	Sources []Share // the most messages first; chats that began here have the source "chathub"
}

// Share is the part of all use that one model or source has.
type Share struct {
	Name string
	Counts
}

// Stats counts every chat. It has a stage of its own, so that it need not wait for the search index.
func (r *Repo) Stats(ctx context.Context) (s *Stats, err error) {
	err = r.ask(ctx, statsStage, func(tx *catalog.Tx) (err error) {
		s, err = sumTallies(tx, time.Local)
		return err
	})
	return s, err
}

func sumTallies(tx *catalog.Tx, zone *time.Location) (*Stats, error) {
	chats, err := tx.Tallied()
	if err != nil {
		return nil, err
	}
	s := &Stats{Chats: chats, Days: map[string]int{}, Months: map[string]int{}}
	models, sources := shares{}, shares{}
	if err := tx.Tallies(func(app string, slot catalog.Slot, c Counts) {
		s.Add(c)
		models.of(slot.Model).Add(c)
		sources.of(app).Add(c)
		when := slot.Time.In(zone)
		s.Days[when.Format(time.DateOnly)] += c.Messages
		s.Months[when.Format("2006-01")] += c.Messages
		s.Hours[when.Hour()] += c.Messages
	}); err != nil {
		return nil, err
	}
	s.Models = models.ranked(func(s Share) int { return s.Replies })
	s.Sources = sources.ranked(func(s Share) int { return s.Messages })
	return s, nil
}

type shares map[string]*Share

func (all shares) of(name string) *Share {
	if all[name] == nil {
		all[name] = &Share{Name: name}
	}
	return all[name]
}

func (all shares) ranked(size func(Share) int) (list []Share) {
	for _, s := range all {
		list = append(list, *s)
	}
	slices.SortFunc(list, func(a, b Share) int { return cmp.Or(cmp.Compare(size(b), size(a)), cmp.Compare(a.Name, b.Name)) })
	return list
}

// followStats keeps the counts of each chat.
func (r *Repo) followStats(ctx context.Context, mark catalog.Mark, head gitstore.Hash) error {
	return r.follow(ctx, mark, head, follower{name: statsStage, task: "Counting messages", clear: (*catalog.Tx).ClearTallies,
		prepare: func(changes []fileChange) func(*catalog.Tx) error {
			chats, err := r.chatsIn(ctx, changes)
			return func(tx *catalog.Tx) error {
				for i := 0; i < len(chats) && err == nil; i++ {
					if c := chats[i]; c == nil {
						err = tx.RemoveTally(changes[i].path)
					} else {
						err = tx.PutTally(changes[i].path, cmp.Or(c.Source.App, "chathub"), tally(c))
					}
				}
				return err
			}
		}})
}

func tally(c *chat.Chat) map[catalog.Slot]Counts {
	slots := map[catalog.Slot]Counts{}
	for i, m := range c.All() {
		slot := catalog.Slot{Time: c.TimeOf(&m).UTC().Truncate(catalog.TallyPeriod), Model: m.Model}
		n := slots[slot]
		n.Add(Counts{Messages: 1, Input: m.Usage.Input, Output: m.Usage.Output})
		if i >= len(c.Messages) {
			n.Alternates++
		}
		if m.Role == chat.Assistant {
			n.Replies++
		}
		if m.Usage.Output > 0 && m.Usage.MS > 0 {
			n.Add(Counts{Timed: m.Usage.Output, MS: m.Usage.MS})
		}
		switch m.Feedback.Rating {
		case chat.Up:
			n.Up++
		case chat.Down:
			n.Down++
		}
		slots[slot] = n
	}
	return slots
}
