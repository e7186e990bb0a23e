package export

import (
	"encoding/csv"
	"strconv"
	"strings"
	"time"
	"unicode"

	"chathub/chat"
)

// byteOrderMark is how Excel tells that a file is UTF-8.
const byteOrderMark = "\ufeff"

// table writes a row for each message on any branch.
type table struct{ rows *csv.Writer }

func newCSV(out *output) writer {
	t := table{csv.NewWriter(out.buffer)}
	_ = t.rows.Write([]string{ // the buffer keeps the error
		"chat", "title", "tags", "source", "message", "parent", "on_thread", "time", "role", "model", "content", "reasoning",
		"status", "error", "input_tokens", "output_tokens", "ms", "rating", "feedback", "attachments",
	})
	return t
}

func (t table) add(c *chat.Chat) error {
	for i, m := range c.All() {
		var at string
		if !m.Time.IsZero() {
			at = m.Time.UTC().Format(time.RFC3339)
		}
		var names []string
		for _, a := range m.Attachments {
			names = append(names, a.Name)
		}
		row := []string{
			c.ID, c.Title, strings.Join(c.Tags, ", "), c.Source.App, m.ID, m.Parent, strconv.FormatBool(i < len(c.Messages)),
			at, string(m.Role), m.Model, m.Content, m.Reasoning, string(m.Status), m.Error,
			count(m.Usage.Input), count(m.Usage.Output), count(m.Usage.MS), m.Feedback.Rating, m.Feedback.Text, strings.Join(names, ", "),
		}
		for i := range row {
			row[i] = asText(row[i])
		}
		if err := t.rows.Write(row); err != nil {
			return err
		}
	}
	return nil
}

func (t table) end() { t.rows.Flush() }

// count leaves a figure that was not recorded empty, so that it does not lower an average.
func count(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// asText puts an apostrophe before a cell that a spreadsheet might run. Some skip leading blanks, and Japanese
// ones take the full-width signs too.
func asText(cell string) string {
	start := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	if strings.TrimLeft(start, "=+-@＝＋－＠") != start || strings.TrimLeft(cell, "\t\r") != cell {
		return "'" + cell
	}
	return cell
}
