; A member is read from where it was written, and a write that changes nothing goes.
; run: opt --check
; output:
;   define i8 @read_back({ i8, i16 } %s, i8 %x) {
;     ret i8 %x
;   }
;
;   define i16 @read_past({ i8, i16 } %s, i8 %x) {
;     %r = extractvalue { i8, i16 } %s, 1
;     ret i16 %r
;   }
;
;   define { i8, i16 } @write_back({ i8, i16 } %s) {
;     ret { i8, i16 } %s
;   }
;
;   define { i8, i16 } @write_twice({ i8, i16 } %s, i8 %x, i8 %y) {
;     %r = insertvalue { i8, i16 } %s, i8 %y, 0
;     ret { i8, i16 } %r
;   }
;
;   define { i8, i16 } @write_around({ i8, i16 } %s, i8 %x, i8 %y, i16 %z) {
;     %1 = insertvalue { i8, i16 } %s, i16 %z, 1
;     %r = insertvalue { i8, i16 } %1, i8 %y, 0
;     ret { i8, i16 } %r
;   }
;
;   define i8 @selected(i1 %c, { i8, i16 } %s, i8 %x, i8 %y) {
;     %r = select i1 %c, i8 %x, i8 %y
;     ret i8 %r
;   }
;
;   define i8 @joined(i1 %c, { i8, i16 } %s, i8 %x, i8 %y) {
;   entry:
;     br i1 %c, label %left, label %right
;
;   left:
;     br label %join
;
;   right:
;     br label %join
;
;   join:
;     %r = phi i8 [ %x, %left ], [ %y, %right ]
;     ret i8 %r
;   }
;
;   define { i8, i16 } @constant() {
;     ret { i8, i16 } { i8 4, i16 0 }
;   }
define i8 @read_back({ i8, i16 } %s, i8 %x) {
  %a = insertvalue { i8, i16 } %s, i8 %x, 0
  %r = extractvalue { i8, i16 } %a, 0
  ret i8 %r
}

define i16 @read_past({ i8, i16 } %s, i8 %x) {
  %a = insertvalue { i8, i16 } %s, i8 %x, 0
  %r = extractvalue { i8, i16 } %a, 1
  ret i16 %r
}

define { i8, i16 } @write_back({ i8, i16 } %s) {
  %x = extractvalue { i8, i16 } %s, 1
  %r = insertvalue { i8, i16 } %s, i16 %x, 1
  ret { i8, i16 } %r
}

define { i8, i16 } @write_twice({ i8, i16 } %s, i8 %x, i8 %y) {
  %a = insertvalue { i8, i16 } %s, i8 %x, 0
  %r = insertvalue { i8, i16 } %a, i8 %y, 0
  ret { i8, i16 } %r
}

define { i8, i16 } @write_around({ i8, i16 } %s, i8 %x, i8 %y, i16 %z) {
  %a = insertvalue { i8, i16 } %s, i8 %x, 0
  %b = insertvalue { i8, i16 } %a, i16 %z, 1
  %r = insertvalue { i8, i16 } %b, i8 %y, 0
  ret { i8, i16 } %r
}

define i8 @selected(i1 %c, { i8, i16 } %s, i8 %x, i8 %y) {
  %a = insertvalue { i8, i16 } %s, i8 %x, 0
  %b = insertvalue { i8, i16 } poison, i8 %y, 0
  %t = select i1 %c, { i8, i16 } %a, { i8, i16 } %b
  %r = extractvalue { i8, i16 } %t, 0
  ret i8 %r
}

define i8 @joined(i1 %c, { i8, i16 } %s, i8 %x, i8 %y) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = insertvalue { i8, i16 } %s, i8 %x, 0
  br label %join
right:
  %b = insertvalue { i8, i16 } poison, i8 %y, 0
  br label %join
join:
  %t = phi { i8, i16 } [ %a, %left ], [ %b, %right ]
  %r = extractvalue { i8, i16 } %t, 0
  ret i8 %r
}

define { i8, i16 } @constant() {
  %x = extractvalue [2 x i8] [i8 3, i8 4], 1
  %r = insertvalue { i8, i16 } zeroinitializer, i8 %x, 0
  ret { i8, i16 } %r
}
