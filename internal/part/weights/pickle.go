package weights

import (
	"slices"

	"soundbite/internal/plumbing/cursor"
)

// A pickle is a program that builds Python objects. This reader knows the instructions with which
// torch.save writes a dictionary of tensors, and it only records what they would call. General
// readers allocate whatever size a file declares.

// The values that a pickle yields, besides int, string and nil. Lists and tuples are both *sequence.
type (
	global   string
	sequence struct{ items []any }
	// object is a dictionary, or the result of a call with the items that were then set on it.
	object struct {
		maker     global
		arguments []any
		items     map[string]any
	}
	// persistent refers to values stored outside the pickle.
	persistent struct{ id []any }
)

const (
	maxInstructions = 1 << 20
	maxName         = 256
)

type unpickler struct {
	*cursor.Cursor
	stack []any
	marks []int
	memo  map[int]any
}

// unpickle reads one pickle, and leaves the cursor behind it.
func unpickle(file *cursor.Cursor) (any, error) {
	u := unpickler{Cursor: file, memo: map[int]any{}}
	start := u.Left()
	for count := 0; u.Err() == nil; count++ {
		switch code := u.number(1); {
		case code == '.': // STOP
			value := u.pop()
			return value, u.Err()
		case count > maxInstructions || start-u.Left() > maxMetadata:
			u.Failf("the pickle is past the limit of %d instructions or %d MiB", maxInstructions, maxMetadata>>20)
		default:
			u.step(code)
		}
	}
	return nil, u.Err()
}

// step follows one instruction. The names are those of Python's pickletools.
func (u *unpickler) step(code int) {
	switch code {
	case 0x80: // PROTO
		u.number(1)
	case 0x95: // FRAME
		u.number(8)
	case '(': // MARK
		u.marks = append(u.marks, len(u.stack))
	case 'N', 0x88, 0x89: // NONE, NEWTRUE, NEWFALSE: no flag matters here
		u.push(nil)
	case 'K': // BININT1
		u.push(u.number(1))
	case 'M': // BININT2
		u.push(u.number(2))
	case 'J': // BININT
		u.push(u.Int32())
	case 0x8a: // LONG1
		u.push(u.number(max(1, u.number(1))))
	case 'X': // BINUNICODE
		u.push(u.text(4))
	case 0x8c, 'U': // SHORT_BINUNICODE, SHORT_BINSTRING
		u.push(u.text(1))
	case 'c': // GLOBAL
		u.push(global(u.line() + "." + u.line()))
	case 0x93: // STACK_GLOBAL
		name, module := popAs[string](u), popAs[string](u)
		u.push(global(module + "." + name))
	case 'q': // BINPUT
		u.memo[u.number(1)] = u.top()
	case 'r': // LONG_BINPUT
		u.memo[u.number(4)] = u.top()
	case 0x94: // MEMOIZE
		u.memo[len(u.memo)] = u.top()
	case 'h': // BINGET
		u.push(u.memo[u.number(1)])
	case 'j': // LONG_BINGET
		u.push(u.memo[u.number(4)])
	case ')', ']': // EMPTY_TUPLE, EMPTY_LIST
		u.push(&sequence{})
	case 0x85, 0x86, 0x87: // TUPLE1, TUPLE2, TUPLE3
		u.push(&sequence{u.popMany(code - 0x84)})
	case 't': // TUPLE
		u.push(&sequence{u.popToMark()})
	case 'a': // APPEND
		u.extend(u.popMany(1))
	case 'e': // APPENDS
		u.extend(u.popToMark())
	case '}': // EMPTY_DICT
		u.push(&object{})
	case 's': // SETITEM
		u.set(u.popMany(2))
	case 'u': // SETITEMS
		u.set(u.popToMark())
	case 'R': // REDUCE
		arguments := itemsOf(u.pop())
		u.push(&object{maker: popAs[global](u), arguments: arguments})
	case 'b': // BUILD: a state dictionary's own attributes
		u.pop()
	case 'Q': // BINPERSID
		u.push(persistent{itemsOf(u.pop())})
	default:
		u.Failf("not a plain dictionary of tensors: pickle instruction %#x", code)
	}
}

func (u *unpickler) fail() { u.Failf("the pickle is damaged") }

func (u *unpickler) number(size int) int { return int(u.Uint(size)) }

// text reads a length of the given size, and a string of that length.
func (u *unpickler) text(size int) string {
	return string(u.Take(u.Within(u.number(size), maxName, "bytes of text"), 1))
}

func (u *unpickler) line() string {
	var text []byte
	for b := u.number(1); b != '\n' && u.Err() == nil; b = u.number(1) {
		text = append(text, byte(b))
		u.Within(len(text), maxName, "bytes of text")
	}
	return string(text)
}

func (u *unpickler) push(value any) { u.stack = append(u.stack, value) }

func (u *unpickler) top() any {
	value := u.pop()
	u.push(value)
	return value
}

func (u *unpickler) pop() any {
	if values := u.popMany(1); len(values) == 1 {
		return values[0]
	}
	return nil
}

func popAs[T any](u *unpickler) T {
	value, ok := u.pop().(T)
	if !ok {
		u.fail()
	}
	return value
}

func (u *unpickler) popMany(count int) []any {
	first := len(u.stack) - count
	if first < 0 || count < 0 {
		u.fail()
		return nil
	}
	values := slices.Clone(u.stack[first:])
	u.stack = u.stack[:first]
	return values
}

func (u *unpickler) popToMark() []any {
	if len(u.marks) == 0 {
		u.fail()
		return nil
	}
	mark := u.marks[len(u.marks)-1]
	u.marks = u.marks[:len(u.marks)-1]
	return u.popMany(len(u.stack) - mark)
}

func (u *unpickler) extend(items []any) {
	if list := popAs[*sequence](u); list != nil {
		list.items = append(list.items, items...)
		u.push(list)
	}
}

// set stores alternating keys and values in the dictionary on top of the stack.
func (u *unpickler) set(pairs []any) {
	dictionary := popAs[*object](u)
	if dictionary == nil {
		return
	}
	if dictionary.items == nil {
		dictionary.items = map[string]any{}
	}
	for pair := range slices.Chunk(pairs, 2) {
		key, ok := pair[0].(string)
		if !ok || len(pair) != 2 {
			u.fail()
			return
		}
		dictionary.items[key] = pair[1]
	}
	u.push(dictionary)
}

// itemsOf returns the items of a list or tuple, and nothing for any other value.
func itemsOf(value any) []any {
	if s, ok := value.(*sequence); ok {
		return s.items
	}
	return nil
}
