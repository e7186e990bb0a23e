package ui

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the keys in docs/app.md")

func TestTheManualListsTheKeysOfEveryAction(t *testing.T) {
	const path, marker = "../docs/app.md", "<!-- The rest is generated: go test ./ui -update -->\n"
	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(manual), marker)
	want += marker
	for _, g := range groups() {
		want += "\n| " + g.title + " | Keys | Where | Name |\n|---|---|---|---|\n"
		for _, x := range g.actions {
			var keys, where string
			if len(x.keys) > 0 {
				keys, where = "`"+strings.Join(x.keys, "` `")+"`", x.where()
			}
			want += fmt.Sprintf("| %s | %s | %s | `%s` |\n", x.title, keys, where, x.name)
		}
	}
	if *update {
		err = os.WriteFile(path, []byte(want), 0o666)
	} else if string(manual) != want {
		t.Error("the keys in the manual are out of date: run `go test ./ui -update`")
	}
	if err != nil {
		t.Fatal(err)
	}
}
