; A fold asks only for the flag. Without inference, only the select that is written with it folds.
; run: opt --disable-rule infer_npo
; output:
;   define i1 @plain(i1 %c, i1 noundef %x) {
;     %r = select i1 %c, i1 %x, i1 false
;     ret i1 %r
;   }
;
;   define i1 @flagged(i1 %c, i1 noundef %x) {
;     %r = and i1 %c, %x
;     ret i1 %r
;   }
define i1 @plain(i1 %c, i1 noundef %x) {
  %r = select i1 %c, i1 %x, i1 false
  ret i1 %r
}

define i1 @flagged(i1 %c, i1 noundef %x) {
  %r = select npo i1 %c, i1 %x, i1 false
  ret i1 %r
}
