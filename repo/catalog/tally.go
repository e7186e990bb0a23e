package catalog

import "time"

const tallySchema = `
CREATE TABLE tallied (path TEXT PRIMARY KEY) WITHOUT ROWID; -- every chat of now
CREATE TABLE tallies ( -- its messages, by quarter of an hour and by model
	path TEXT, time INT, model TEXT, app TEXT,
	messages INT, alternates INT, replies INT, input INT, output INT, timed INT, ms INT, up INT, down INT,
	PRIMARY KEY (path, time, model)) WITHOUT ROWID;
`

// TallyPeriod is the longest time that falls within one hour of the clock in every time zone.
const TallyPeriod = 15 * time.Minute

// Counts are sums over some messages.
type Counts struct {
	Messages      int // on every branch
	Alternates    int // those of them that are off the thread
	Replies       int // those of them that a model wrote
	Input, Output int // tokens
	Timed, MS     int // the output of the replies whose time is recorded too, and that time
	Up, Down      int // ratings
}

// Add sums another's counts into c.
func (c *Counts) Add(other Counts) {
	theirs := other.fields()
	for i, field := range c.fields() {
		*field += *theirs[i]
	}
}

// Speed is the tokens written per second, or 0 if that was never recorded.
func (c Counts) Speed() float64 {
	if c.MS <= 0 {
		return 0
	}
	return 1000 * float64(c.Timed) / float64(c.MS)
}

func (c *Counts) fields() [9]*int {
	return [...]*int{&c.Messages, &c.Alternates, &c.Replies, &c.Input, &c.Output, &c.Timed, &c.MS, &c.Up, &c.Down}
}

// Slot is a period, and the model that some messages in it are labelled with.
type Slot struct {
	Time  time.Time
	Model string
}

// PutTally replaces the counts of the chat at a path. Its app is where it began.
func (t *Tx) PutTally(path, app string, counts map[Slot]Counts) error {
	err := t.RemoveTally(path)
	if err == nil {
		err = t.exec(`INSERT INTO tallied VALUES (?)`, path)
	}
	for slot, c := range counts {
		args := []any{path, slot.Time.UnixMicro(), slot.Model, app}
		for _, field := range c.fields() {
			args = append(args, *field)
		}
		if err == nil {
			err = t.exec(`INSERT INTO tallies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, args...)
		}
	}
	return err
}

// RemoveTally stops counting the chat at a path.
func (t *Tx) RemoveTally(path string) error {
	if err := t.exec(`DELETE FROM tallied WHERE path = ?`, path); err != nil {
		return err
	}
	return t.exec(`DELETE FROM tallies WHERE path = ?`, path)
}

// ClearTallies stops counting any chat.
func (t *Tx) ClearTallies() error {
	return t.exec(`DELETE FROM tallied; DELETE FROM tallies`)
}

// Tallies passes on every count, with the app that its chat came from.
func (t *Tx) Tallies(each func(app string, slot Slot, c Counts)) error {
	var app string
	var slot Slot
	var c Counts
	columns := []any{&app, (*micros)(&slot.Time), &slot.Model}
	for _, field := range c.fields() {
		columns = append(columns, field)
	}
	return t.rows(`SELECT app, time, model, messages, alternates, replies, input, output, timed, ms, up, down FROM tallies`,
		nil, columns, func() { each(app, slot, c) })
}

// Tallied is how many chats are counted, those with no messages included.
func (t *Tx) Tallied() (chats int, err error) {
	_, err = t.row(`SELECT count(*) FROM tallied`, nil, &chats)
	return chats, err
}
