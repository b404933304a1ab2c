package mariadb

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/isola/isola/internal/dialect/mariadb/failure"
	"github.com/isola/isola/internal/session"
	"github.com/isola/isola/internal/sql/expr"
	"github.com/isola/isola/internal/sqlerr"
	"github.com/isola/isola/internal/value"
)

// latestStatement is the ID by which a client names the statement that it has just prepared.
const latestStatement = math.MaxUint32

// A statement is a prepared statement with what the protocol remembers between executions.
type statement struct {
	*session.Statement
	types  []byte // two for each parameter; a client sends them only when they change
	params []value.Value
	// described is the list of columns that the client last got with a result.
	described []expr.Column
	// long holds the parameters that were sent ahead in pieces, or longError why it cannot.
	long      map[uint64][]byte
	longSize  int
	longError error
}

func (c *connection) dropLong(st *statement) {
	c.longSize -= st.longSize
	st.long, st.longSize, st.longError = nil, 0, nil
}

func (c *connection) prepare(text string) error {
	c.lastStatement++
	prepared, err := c.session.Prepare(text)
	if err != nil {
		return err
	}
	c.statements[c.lastStatement] = &statement{Statement: prepared, params: make([]value.Value, prepared.Params)}
	c.begin()
	c.out = binary.LittleEndian.AppendUint32(append(c.out, mysql.OK_HEADER), c.lastStatement)
	c.appendPair(uint16(len(prepared.Columns)), prepared.Params)
	c.out = append(c.out, 0, 0, 0)
	c.end()
	for _, columns := range [][]expr.Column{slices.Repeat([]expr.Column{{Name: "?"}}, prepared.Params), prepared.Columns} {
		if c.writeColumns(columns); len(columns) > 0 {
			c.endColumns()
		}
	}
	return nil
}

func (c *connection) onStatement(code byte, d *decoder) error {
	id := uint32(d.uint(4))
	if id == latestStatement {
		id = c.lastStatement
	}
	switch st := c.statements[id]; {
	case st == nil && (code == mysql.COM_STMT_CLOSE || code == mysql.COM_STMT_SEND_LONG_DATA): // these get no answer
	case st == nil:
		return sqlerr.UnknownStatement.New(id, "mysqld_stmt_execute")
	case code == mysql.COM_STMT_EXECUTE:
		return c.execute(st, d)
	case code == mysql.COM_STMT_CLOSE:
		c.dropLong(st)
		delete(c.statements, id)
		c.session.Release(st.Statement)
	case code == mysql.COM_STMT_RESET:
		c.dropLong(st)
		c.writeOK(session.Result{}, false)
	default:
		c.addLong(st, d)
	}
	return nil
}

func (c *connection) addLong(st *statement, d *decoder) {
	param := d.uint(2)
	switch memory := c.instance.Memory().Query; {
	case st.longError != nil:
	case d.malformed || param >= uint64(st.Params):
		st.longError = sqlerr.BadArguments.New("mysqld_stmt_send_long_data")
	case st.longSize+len(d.rest) > c.instance.Globals().MaxMessage:
		st.longError = failure.PacketTooLarge.New()
	case c.longSize+len(d.rest) > int(memory):
		st.longError = sqlerr.QueryTooLarge.New(memory.String())
	default:
		st.longSize, c.longSize = st.longSize+len(d.rest), c.longSize+len(d.rest)
		if st.long == nil {
			st.long = map[uint64][]byte{}
		}
		st.long[param] = append(st.long[param], d.rest...)
	}
}

// execute sends the whole result at once. A client that asks for a cursor sees from the status
// that it got none.
func (c *connection) execute(st *statement, d *decoder) error {
	defer clear(st.params)
	d.bytes(1 + 4) // cursor, iterations
	err := st.bind(d)
	if c.dropLong(st); err != nil {
		return err
	}
	r, err := c.session.Execute(st.Statement, st.params, c.result.start(st))
	return c.result.finish(r, false, err)
}

func (st *statement) bind(d *decoder) error {
	if st.longError != nil || st.Params == 0 {
		return st.longError
	}
	count := uint64(st.Params)
	nulls := d.bytes((count + 7) / 8)
	if d.uint(1) != 0 {
		st.types = append(st.types[:0], d.bytes(2*count)...)
	}
	for i := uint64(0); i < count && !d.malformed && len(st.types) > 0; i++ {
		if long, ok := st.long[i]; ok {
			st.params[i] = value.String(string(long))
		} else if nulls[i/8]&(1<<(i%8)) == 0 {
			st.params[i] = d.param(st.types[2*i], st.types[2*i+1]&mysql.PARAM_UNSIGNED != 0)
		}
	}
	if d.malformed || len(st.types) == 0 {
		return sqlerr.BadArguments.New("mysqld_stmt_execute")
	}
	return nil
}

func (d *decoder) param(code byte, unsigned bool) value.Value {
	switch code {
	case mysql.MYSQL_TYPE_NULL:
		return value.Null
	case mysql.MYSQL_TYPE_TINY:
		return d.integer(1, unsigned)
	case mysql.MYSQL_TYPE_SHORT, mysql.MYSQL_TYPE_YEAR:
		return d.integer(2, unsigned)
	case mysql.MYSQL_TYPE_LONG, mysql.MYSQL_TYPE_INT24:
		return d.integer(4, unsigned)
	case mysql.MYSQL_TYPE_LONGLONG:
		return d.integer(8, unsigned)
	case mysql.MYSQL_TYPE_FLOAT:
		return d.finite(float64(math.Float32frombits(uint32(d.uint(4)))))
	case mysql.MYSQL_TYPE_DOUBLE:
		return d.finite(math.Float64frombits(d.uint(8)))
	case mysql.MYSQL_TYPE_DATE, mysql.MYSQL_TYPE_DATETIME, mysql.MYSQL_TYPE_TIMESTAMP, mysql.MYSQL_TYPE_TIME:
		return d.temporal(code)
	}
	text := string(d.counted())
	if code == mysql.MYSQL_TYPE_NEWDECIMAL || code == mysql.MYSQL_TYPE_DECIMAL {
		if v, ok := value.ParseDecimal(text); ok && v.Scale() <= value.MaxScale && v.HasWholeDigits(value.MaxDigits) {
			return v
		}
	}
	return value.String(text)
}

func (d *decoder) integer(size uint64, unsigned bool) value.Value {
	n, unused := d.uint(size), 64-8*size
	if unsigned {
		return value.Uint(n)
	}
	return value.Int(int64(n<<unused) >> unused)
}

func (d *decoder) finite(f float64) value.Value {
	d.malformed = d.malformed || math.IsNaN(f) || math.IsInf(f, 0)
	return value.Float(f)
}

// temporal reads a date or a time, whose trailing fields may be left out.
func (d *decoder) temporal(code byte) value.Value {
	fields := decoder{rest: d.bytes(d.uint(1))}
	next := func(size uint64) int { return int(fields.uint(size)) }
	var c value.Civil
	negative, days := false, 0
	if code == mysql.MYSQL_TYPE_TIME {
		negative, days = next(1) != 0, next(4)
	} else {
		c.Year, c.Month, c.Day = next(2), next(1), next(1)
	}
	c.Hour, c.Minute, c.Second, c.Micro = next(1), next(1), next(1), next(4)
	const maxDays = 34
	d.malformed = d.malformed || !c.Valid() || days > maxDays
	scale := min(c.Micro, 1) * value.MaxTimeScale
	switch span := time.Duration(days)*24*time.Hour + c.Clock(); {
	case code == mysql.MYSQL_TYPE_DATE:
		return value.Date(c)
	case code != mysql.MYSQL_TYPE_TIME:
		return value.DateTime(c, scale)
	case negative:
		return value.Time(-span, scale)
	default:
		return value.Time(span, scale)
	}
}
