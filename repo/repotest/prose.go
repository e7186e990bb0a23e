package repotest

import (
	"math"
	"math/rand/v2"
	"strings"
)

// The commonest words come first. Behind them stands a long tail of made-up ones, so that the text has the
// vocabulary of a real language, and compresses and indexes like one.
const (
	englishWords = `the to a of and is in you that it for with can this be on as if not or are your use an when from by
		will have each more one which but so then file first time only make need work want like other data how what code
		function value new should way into also most than same about before after two example list error test change
		good because there both number run try keep set help well here where line name between without small large
		python server model table query memory request string version system problem simple order step result write
		read check start call return type build case point often usually instead still every might would could
		trip train hotel morning week day city budget recipe water minutes rice oven garden letter meeting draft
		question answer reason idea plan book history music language sentence meaning practice sleep walk price`
	japaneseWords = `これ 場合 方法 必要 設定 時間 問題 ファイル 確認 データ 結果 最初 関数 今日 説明 エラー 日本語 変更 文章
		コード 理由 自分 意味 手順 旅行 京都 予定 料理 材料 会議 資料 学習 練習 サーバー テスト 検索 保存 表示 環境 東京
		電車 週末 天気 予算 質問 回答 内容 目的 注意 例 次 後 前 本 音楽 歴史 言葉 健康 仕事 メール 翻訳 要約 比較`
	particles = `の を に は が で と も から の を に について では`
	endings   = `です ます します しています できます になります してください があります でしょう ではありません が大切です`

	vocabulary = 40_000
)

// language makes sentences.
type language struct {
	rng       *rand.Rand
	words     []string
	particles []string // set for Japanese
	endings   []string
}

func english(rng *rand.Rand) *language {
	l := &language{rng: rng, words: strings.Fields(englishWords)}
	syllables := strings.Fields(`re con de in ex pro com per ter al en or ar an is at ic ul mo ta ri la ven tor sta ble
		ment tion ing ed ly er est ness ous ive pli gra for man cal tri sol nor bi du fe ho ju wa`)
	for len(l.words) < vocabulary {
		var word string
		for range 2 + rng.IntN(3) {
			word += l.any(syllables)
		}
		l.words = append(l.words, word)
	}
	return l
}

func japanese(rng *rand.Rand) *language {
	l := &language{rng: rng, words: strings.Fields(japaneseWords), particles: strings.Fields(particles), endings: strings.Fields(endings)}
	for len(l.words) < vocabulary {
		first, letters, length := '一', int32(0x600), 2
		if rng.IntN(4) == 0 {
			first, letters, length = 'ア', 'ン'-'ア', 3+rng.IntN(3)
		}
		word := make([]rune, length)
		for i := range word {
			word[i] = first + rng.Int32N(letters)
		}
		l.words = append(l.words, string(word))
	}
	return l
}

func (l *language) any(list []string) string { return list[l.rng.IntN(len(list))] }

// word follows Zipf's law: the nth is used 1/n as often as the first.
func (l *language) word() string {
	return l.words[int(math.Pow(vocabulary, l.rng.Float64()))-1]
}

// phrase is n words with no full stop.
func (l *language) phrase(n int) string {
	var text strings.Builder
	for i := range n {
		switch {
		case i == 0:
		case l.particles != nil:
			text.WriteString(l.any(l.particles))
		default:
			text.WriteByte(' ')
		}
		text.WriteString(l.word())
	}
	return text.String()
}

func (l *language) sentences(n int) string {
	var text strings.Builder
	for range n {
		if l.particles != nil {
			text.WriteString(l.phrase(4+l.rng.IntN(8)) + l.any(l.endings) + "。")
		} else {
			s := l.phrase(8 + l.rng.IntN(15))
			text.WriteString(strings.ToUpper(s[:1]) + s[1:] + ". ")
		}
	}
	return strings.TrimSpace(text.String())
}

func (l *language) prompt() string { return l.sentences(1 + l.rng.IntN(4)) }

// reply is Markdown of about 1.5 KB: paragraphs, and now and then a list or some code.
func (l *language) reply() string {
	blocks := make([]string, 3+l.rng.IntN(5))
	for i := range blocks {
		switch dice := l.rng.IntN(10); {
		case i > 0 && dice == 0:
			blocks[i] = "```python\nfor item in items:\n    print(\"" + l.phrase(3) + "\", item)\n```"
		case i > 0 && dice == 1:
			blocks[i] = "## " + l.phrase(3) + "\n\n- " + l.sentences(1) + "\n- **" + l.word() + "** " + l.sentences(1)
		default:
			blocks[i] = l.sentences(4)
		}
	}
	return strings.Join(blocks, "\n\n")
}
