package main_test

// These tables list the values of each option, and the pairs of them that are refused. Every other pair must work.
//
// A line is an option, and its first value is the default. A value has flags, and may start with a kind of corpus,
// model or input in brackets. To add an option, add its line.

var learningOptions = []option{
	{"--encoder toy=whisper", "--encoder toy=whisper@halved", "--encoder toy=tuned.model"},
	{
		"", "--features select(concat(toy:block2,acoustic),20)", "--features file(features.csv)",
		"--features vote(toy:block1,cbp(toy:block1,toy:block2,32))",
		"--features boaw(toy:block1,16),framecbp(toy:block1,toy:block2,32)",
		"--features concat(toy:block2,asr(ll)) --encoder ctc=wav2vec2 --beam 2 --lm words.arpa --lm-weight 1 --word-score 0",
	},
	{
		"", "--classifier pls", "--classifier svm(c=0.1),smo(c=0.1)", "--classifier svr(c=0.1)",
		"--classifier rnn1(units=8,epochs=12,lr=0.03)", "--classifier finetune(epochs=1,batch=32)",
	},
	{"", "--pool mean", "--pool chunks:200ms", "--pool frames"},
	{"", "--keep-padding"},
	{"", "--precision float32", "--precision int8"},
	{"", "--clip-length 500ms"},
	{"", "--pauses loudness"},
	{"", "--whole-clips"},
	{"", "--adapt speaker", "--adapt cluster"},
	{"", "--augment 0", "--augment 2"},
	{"", "--noise backgrounds"},
	{"", "--window 300ms"},
	{"", "--overlay 1"},
	{"", "--raw-scores"},
	{"", "--regress"},
	{"", "--split kfold:2", "--split loso", "--split column:site", "--split partition", "--split time:4"},
	{"", "--inner-folds 2"},
	{"", "--balance eager"},
	{"", "--seed 3"},
	{"", "--unit session"},
	{"", "--positive 1"},
	{"", "--sensitivity 0.8"},
	{"", "--target side", "--target label,side"},
	{"", "--partitions train,test"},
	{"", "[unlabelled rows]"},
	{"", "[segments]"},
	{"", "[clips without signal]"},
	{"", "[labels in words] --map off=0 --map on=1"},
	{"", "[rows to leave out] --where wanted=yes"},
	{"", "[a damaged file] --skip-bad"},
	{"", "[a repeated clip] --drop-repeats"},
	{"", "[a folder] --pattern {site}_* --labels table.csv"},
	{"", "[speakers under another name] --group talker", "[unnamed speakers]", "[a speaker a file] --group file"},
}

var trainOptions = []option{
	{"", "[devel rows]", "[test rows]", "[devel rows] [test rows]"},
	{"", "--recipe recipe.toml"},
}

var evaluateOptions = []option{
	{"", "[devel rows]", "[test rows]", "[devel rows] [test rows]", "[a test corpus] --test test.csv"},
	{"", "--seeds 2"},
	{"", "--covariates age"},
	{"", "--by site"},
	{"", "--stress"},
	{"", "--no-audio"},
	{"", "--submission compare2015", "--submission eat2018"},
}

var predictOptions = []option{
	{
		"[classes]", "[a number]", "[several targets]", "[a threshold]", "[windows]", "[tuned]", "[adapted]",
		"[a table]", "[a language model]",
	},
	{
		"[a manifest]", "[segments]", "[rows to leave out] --where wanted=yes", "[a damaged file] --skip-bad",
		"[clips without signal]", "[speakers under another name] --group talker",
		"[a folder] --pattern {site}_* --labels table.csv",
		"[one recording]", "[a pipe]", "[a raw pipe] --raw f32le --rate 16000 --channels 1",
	},
	{"", "--window 300ms"},
	{"", "--hop 150ms"},
	{"", "--events"},
	{"", "--threshold 0.4"},
	{"", "--max-gap 200ms"},
	{"", "--min-duration 200ms"},
	{"", "--format jsonl", "--format textgrid", "--format eaf", "--format audacity"},
	{"", "--submission compare2015", "--submission eat2018"},
	{"", "--unit session"},
	{"", "--target side"},
	{"", "--encoder toy=moved"},
	{"", "--table features.csv"},
	{"", "--lm words.arpa"},
	{"", "--precision float32", "--precision int8"},
	{"", "--seed 3"},
}

// changeNoResult lists the flags that need no line above.
var changeNoResult = []string{
	"--out", "--overwrite", "--help", "--quiet", "--device", "--threads", "--no-cache", "--shard", "--dry-run",
	"--tuned-from",
}

// costs says roughly how many times longer a value makes a run. Pairs share a run up to costLimit.
var costs = map[string]int{
	"--overlay": 4, "finetune": 3, "--stress": 4, "frames": 2, "--group file": 2, "--adapt": 2, "rnn1": 2,
	"acoustic": 2, "--seeds": 2, "label,side": 2,
}

const costLimit = 8

// A refusal has two terms, which its message must name, and perhaps more that narrow it. A term stands for the values
// of one option that contain it. "A|B" stands for those that contain either, and "no A" for all the others.

var learningRefusals = []refusal{
	{"--overlay", "no --window"},
	{"--overlay", "--regress"},
	{"--overlay", "svr"},
	{"--overlay", "--adapt"},
	{"--overlay", "label,side"},
	{"--overlay", "file("},
	{"--sensitivity", "no --positive"},
	{"--positive", "--regress"},
	{"--positive", "svr"},
	{"svm", "--regress"},
	{"finetune", "tuned.model"},
	{"finetune", "chunks|frames"},
	{"finetune", "framecbp|asr|file("},
	{"finetune", "--keep-padding"},
	{"framecbp", "--keep-padding"},
	{"time:", "--unit"},
	{"time:", "--adapt"},
	{"--adapt", "--group file", "no [segments]"},
}

var trainRefusals = []refusal{
	{"--partitions", "no [test rows]"},
	{"--adapt", "[unnamed speakers]"},
	{"svm", "[unnamed speakers]", "no time:", "no --overlay"}, // a sweep has no speakers to choose on
	{"boaw", "[unnamed speakers]", "no time:", "no --overlay"},
}

var evaluateRefusals = []refusal{
	{"[unnamed speakers]", "no time:"},
	{"--split partition", "no [devel rows]|[test rows]|--test"},
	{"--partitions", "--test"},
	{"--partitions", "no [test rows]|--test"},
	{"--adapt cluster", "loso"},
	{"--stress", "file("},
	{"--submission", "no [test rows]|--test"},
	{"--submission", "no --split partition", "[test rows]"},
	{"--submission", "--regress"},
	{"--submission", "svr"},
	{"--submission", "label,side"},
	{"--submission", "--window"},
	{"--submission", "[segments]"},
}

var predictRefusals = []refusal{
	{"--events", "[a number]"},
	{"--threshold", "no --events"},
	{"--max-gap", "no --events"},
	{"--min-duration", "no --events"},
	{"--events", "no --target", "[several targets]"},
	{"--unit", "no --target", "[several targets]"},
	{"--submission", "no --target", "[several targets]"},
	{"textgrid|eaf|audacity", "no --target", "[several targets]"},
	{"--target", "no [several targets]"},
	{"--table", "no [a table]"},
	{"[a table]", "no --table"}, // as its own table lacks the new clips
	{"--lm", "no [a language model]"},
	{"[adapted]", "[one recording]|pipe"},
	{"[a table]", "pipe"},
	{"[a table]", "--encoder"},
	{"--unit", "--format"},
	{"--unit", "--submission"},
	{"--unit", "--events"},
	{"--unit", "[one recording]|pipe"},
	{"textgrid|eaf|audacity", "no [one recording]|pipe|[segments]"},
	{"--submission", "--format"},
	{"--submission", "[a number]"},
	{"--submission", "[segments]"},
	{"--submission", "--window"},
	{"--submission", "--hop"},
	{"--submission", "--events"},
}

// otherNames says how a message may name a term, other than by its own words or by its option's flag.
var otherNames = map[string]string{
	"[unnamed speakers]":                 "speaker",
	"--group file":                       "--group",
	"[segments]":                         "segment",
	"no [devel rows]|[test rows]|--test": "test",
	"no [test rows]|--test":              "test|partition column",
	"no [test rows]":                     "test|partition column",
	"file(":                              "table",
	"--submission":                       "compare2015|eat2018",
	"svm":                                "among systems",
	"boaw":                               "among systems",
	"--events":                           "event",
	"[a number]":                         "number",
	"no [several targets]":               "one target",
	"no [a table]":                       "model",
	"no [a language model]":              "model",
	"[adapted]":                          "adapt",
	"[a table]":                          "table|features.csv|model's encoders",
	"no --table":                         "features.csv",
	"pipe":                               "stream|pipe",
	"[one recording]|pipe":               "stream|pipe|manifest|files",
	"no [one recording]|pipe|[segments]": "one recording",
}

// resultKeys gives the key of results.json that shows a flag to have been obeyed.
var resultKeys = map[string]string{
	"--stress": "stress", "--seeds": "seeds", "--covariates": "covariates", "--by": "by_column", "--adapt": "adapted",
	"--unit": "decisions", "--positive": "auc", "--regress": "regression",
}
