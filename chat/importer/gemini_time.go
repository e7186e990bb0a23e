package importer

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	clocks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^\d.:])(\d{1,2})(?:[:.]|시 | h )(\d\d)(?:[:.]|분 | min )(\d\d)(?:$|[^\d])`)
	})
	offsets    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:gmt|utc) ?([-+−])(\d{1,2})(?::?(\d\d))?`) })
	dateTokens = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+|[\pL\pM]+`) })
)

// monthStarts are how the names of the months begin, in the languages that write them in a short date.
var monthStarts = [12]string{
	"jan ene gen sty янв oca", "feb fév fev lut фев şub", "mar mär mrt мар", "apr avr abr kwi апр nis",
	"may mai mag mei maj мая май", "jun juin giu cze июн haz", "jul juil lug lip июл tem", "aug aoû ago agu sie авг ağu",
	"sep set wrz сен eyl", "oct okt ott out paź окт eki", "nov lis ноя kas", "dec déc dez dic des gru дек ara",
}

// zoneMinutes are the offsets of the zones that Takeout names. Where a name has several uses, the commonest is taken.
var zoneMinutes = map[string]int{
	"hst": -600, "akst": -540, "akdt": -480, "pst": -480, "pdt": -420, "mst": -420, "mdt": -360, "cst": -360, "cdt": -300,
	"est": -300, "edt": -240, "ast": -240, "adt": -180, "brt": -180, "art": -180, "bst": 60, "west": 60, "cet": 60, "mez": 60,
	"wat": 60, "cest": 120, "mesz": 120, "eet": 120, "sast": 120, "eest": 180, "msk": 180, "trt": 180, "eat": 180, "pkt": 300,
	"ist": 330, "wib": 420, "ict": 420, "sgt": 480, "hkt": 480, "pht": 480, "awst": 480, "jst": 540, "kst": 540, "acst": 570,
	"aest": 600, "acdt": 630, "aedt": 660, "nzst": 720, "nzdt": 780,
}

// localTime reads a time as Takeout's pages write it in the person's language. It is zero for any other text.
func localTime(text string) time.Time {
	if len(text) > 100 {
		return time.Time{}
	}
	text, zone := strings.ToLower(text), 0
	if m := offsets().FindStringSubmatch(text); m != nil {
		if zone, text = number(m[2])*60+number(m[3]), strings.Replace(text, m[0], " ", 1); m[1] != "+" {
			zone = -zone
		}
	}
	all := clocks().FindAllStringSubmatchIndex(text, -1)
	if all == nil {
		return time.Time{}
	}
	at := all[len(all)-1]
	hour, minute, second := number(text[at[2]:at[3]]), number(text[at[4]:at[5]]), number(text[at[6]:at[7]])
	var numbers []int
	month := 0
	for _, token := range dateTokens().FindAllString(strings.NewReplacer("p.", "p", "a.", "a").Replace(text[:at[2]]+" "+text[at[7]:]), -1) {
		minutes, isZone := zoneMinutes[token]
		switch {
		case token[0] <= '9':
			numbers = append(numbers, number(token))
		case isZone:
			zone = minutes
		case token == "pm", token == "오후", strings.HasSuffix(token, "午後"), strings.HasSuffix(token, "下午"), strings.HasSuffix(token, "晚上"):
			hour = hour%12 + 12
		case token == "am", token == "오전", strings.HasSuffix(token, "午前"), strings.HasSuffix(token, "上午"), strings.HasSuffix(token, "凌晨"):
			hour %= 12
		case month == 0:
			month = monthOf(token)
		}
	}
	if len(numbers) == 3 {
		month, numbers = numbers[1], []int{numbers[0], numbers[2]} // the month-first languages spell it out
	}
	if len(numbers) != 2 {
		return time.Time{}
	}
	day, year := min(numbers[0], numbers[1]), max(numbers[0], numbers[1])
	if month < 1 || month > 12 || day < 1 || day > 31 || year < 2000 || year > 2400 {
		return time.Time{}
	}
	return time.Date(year, time.Month(month), day, hour, minute-zone, second, 0, time.UTC)
}

func monthOf(word string) int {
	for i, starts := range monthStarts {
		for start := range strings.FieldsSeq(starts) {
			if strings.HasPrefix(word, start) {
				return i + 1
			}
		}
	}
	return 0
}

// number is 0 for a part that a pattern left empty.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
