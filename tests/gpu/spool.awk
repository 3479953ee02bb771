# Prints spools with each counted launch's rows spelt out, as "blocks N COUNT...", after its call.

function digit() { return index(digits, substr(text, at++, 1)) - 1 }

function number(    value, scale, next_digit) {
    for (scale = 1; (next_digit = digit()) >= 32; scale *= 32) value += (next_digit - 32) * scale
    return value + next_digit * scale
}

BEGIN { for (i = 0; i < 64; i++) digits = digits sprintf("%c", 48 + i) }

FNR == 1 { counted = 0 }

$1 == "rows" {
    text = $2
    for (i = 0; i < 5; i++) row[i] = 0
    for (at = 1; at <= length(text);) {
        bits = digit()
        for (i = 0; i < 5; i++) {
            change = int(bits / 2 ^ i) % 2 ? number() : 0
            change = change % 2 ? -(change + 1) / 2 : change / 2
            row[i] += change
            if (i == 1) row[0] += 32 * change
        }
        line = sprintf("blocks %d %d %d %d %d %d", bits >= 32 ? number() : 1, row[0], row[1], row[2], row[3], row[4])
        rows[counted - 1] = rows[counted - 1] line "\n"
        print line
    }
    next
}

{ print }

$1 == "call" && int($13 / 2) % 2 { rows[counted++] = "" }
$1 == "call" && $18 != "-" { printf "%s", rows[$18] }
