; A section is a symbol too, so a variable cannot share its name.
; error: the name "table" cannot be a symbol: a section has that name
@table = addrspace(1) global i32 1, section "table"
