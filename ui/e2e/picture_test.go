package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"html"
	"image/color"
	"os"
	"strings"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"chathub/chat"
	"chathub/chat/backend/backendtest"
)

var picture = flag.String("picture", "", "where to write the README's picture, as SVG")

func hex(c color.Color) string {
	if c == nil {
		return ""
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// boxStrokes draw the borders, since fonts leave gaps between them. Each starts at the middle of its cell.
var boxStrokes = map[string]string{
	"─": "m-4.5 0h9", "│": "m0-9v18", "┌": "m4.5 0h-4.5v9", "┐": "m-4.5 0h4.5v9", "└": "m4.5 0h-4.5v-9", "┘": "m-4.5 0h4.5v-9",
	"├": "m0-9v18m0-9h4.5", "┤": "m0-9v18m0-9h-4.5", "┼": "m0-9v18m-4.5-9h9",
}

// svg is the screen on paper of one colour, with ink of another. Every character is placed by its cell.
func (term *terminal) svg(paper, ink string) string {
	term.mu.Lock()
	defer term.mu.Unlock()
	var grounds, texts strings.Builder
	width, height := term.screen.Width(), term.screen.Height()
	for y := range height {
		for x := range width {
			cell := term.screen.CellAt(x, y)
			if cell == nil || cell.Width == 0 {
				continue
			}
			fg, bg := cmp.Or(hex(cell.Style.Fg), ink), hex(cell.Style.Bg)
			if cell.Style.Attrs&uv.AttrReverse != 0 {
				fg, bg = cmp.Or(bg, paper), fg
			}
			if bg != "" {
				fmt.Fprintf(&grounds, `<path d="M%d %dh%dv18h-%[3]dz" fill="%s"/>`, 9*x, 18*y, 9*cell.Width, bg)
			}
			weight := ""
			if cell.Style.Attrs&uv.AttrBold != 0 {
				weight = ` font-weight="bold"`
			}
			if stroke, ok := boxStrokes[cell.Content]; ok {
				fmt.Fprintf(&grounds, `<path d="M%d.5 %d%s" stroke="%s"/>`, 9*x+4, 18*y+9, stroke, fg)
			} else if cell.Content != " " {
				fmt.Fprintf(&texts, `<text x="%d" y="%d" fill="%s"%s>%s</text>`, 9*x, 18*y+14, fg, weight, html.EscapeString(cell.Content))
			}
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="-9 -9 %d %d" width="%[1]d" font-family="Menlo, DejaVu Sans Mono, monospace" font-size="15">
<rect x="-9" y="-9" width="100%%" height="100%%" rx="6" fill="%[3]s"/>
<g fill="none" shape-rendering="crispEdges">%s</g>
%s
</svg>
`, 9*width+18, 18*height+18, paper, &grounds, &texts)
}

// TestAppLooksAsTheREADMEShows makes the picture. The replies in it are scripted.
func TestAppLooksAsTheREADMEShows(t *testing.T) {
	m, server := newChatter(t)
	for title, days := range map[string]int{"京都の旅行計画": 1, "Sourdough timing": 3, "SQLite or Postgres": 5, "Python学習手順": 1000, "Cover letter": 1001} {
		c := chat.New().Append(chat.Message{ID: "m", Role: chat.User, Content: title, Time: time.Now().UTC().AddDate(0, 0, -days)})
		c.Title, c.Created = title, c.Messages[0].Time
		data, _ := chat.Encode(c)
		m.run("import", m.write("chat.jsonl", strings.Join(strings.Fields(string(data)), " ")))
	}
	server.Script(backendtest.Say("Use a slice."))
	server.Script(backendtest.Say("Convert it to **runes** first, so that 日本語 stays whole:\n\n```go\nfunc reverse(s string) string {\n",
		"\trunes := []rune(s)\n\tslices.Reverse(runes)\n\treturn string(runes)\n}\n```\n\n",
		"- Bytes would split each character.\n- For emoji, reverse *graphemes* instead."))
	app := m.openSized(120, 24).say("Reverse a string in Go", "Use a slice.").press("ctrl+r").seeReply("graphemes")
	app.press("ctrl+t").see("‹ 2/2 ›", "Sourdough timing", "assistant now", "slices.Reverse(runes)")
	if *picture != "" {
		if err := os.WriteFile(*picture, []byte(app.svg("#16161e", "#d5d6db")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
