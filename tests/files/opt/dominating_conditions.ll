; A branch or an assumption tells of the instructions that it dominates, and of no others.
; run: opt --check
; output:
;   declare void @llvm.assume(i1)
;
;   declare void @use(i8)
;
;   define i8 @one_side(i8 %x, i8 %y) {
;   entry:
;     %c = icmp sgt i8 %x, -1
;     br i1 %c, label %yes, label %no
;
;   yes:
;     %a = lshr i8 %x, 2
;     ret i8 %a
;
;   no:
;     %b = sdiv i8 %x, 4
;     ret i8 %b
;   }
;
;   define i1 @implied(i8 %x, i8 %y) {
;   entry:
;     %c = icmp ult i8 %x, 10
;     br i1 %c, label %yes, label %no
;
;   yes:
;     ret i1 true
;
;   no:
;     %a = icmp ult i8 %x, 20
;     ret i1 %a
;   }
;
;   define i1 @related(i8 %x, i8 %y) {
;   entry:
;     %c = icmp ult i8 %x, %y
;     br i1 %c, label %yes, label %no
;
;   yes:
;     ret i1 true
;
;   no:
;     ret i1 false
;   }
;
;   define i8 @both(i8 %x, i8 %y) {
;   entry:
;     %s = icmp ult i8 %x, 8
;     %t = icmp eq i8 %y, 7
;     %c = select i1 %s, i1 %t, i1 false
;     br i1 %c, label %yes, label %no
;
;   yes:
;     ret i8 %x
;
;   no:
;     %b = and i8 %x, %y
;     ret i8 %b
;   }
;
;   define i8 @neither(i8 %x, i8 %y) {
;   entry:
;     %s = icmp ugt i8 %x, 7
;     %t = icmp eq i8 %y, 0
;     %c = or i1 %s, %t
;     br i1 %c, label %yes, label %no
;
;   yes:
;     ret i8 %x
;
;   no:
;     ret i8 0
;   }
;
;   define i8 @again(i1 %c) {
;   entry:
;     br i1 %c, label %yes, label %no
;
;   yes:
;     br label %no
;
;   never:
;     unreachable
;
;   no:
;     ret i8 2
;   }
;
;   define i1 @after_the_join(i8 %x) {
;   entry:
;     %c = icmp ult i8 %x, 10
;     br i1 %c, label %yes, label %join
;
;   yes:
;     br label %join
;
;   join:
;     %r = icmp ult i8 %x, 20
;     ret i1 %r
;   }
;
;   define i8 @cases(i8 %x) {
;   entry:
;     switch i8 %x, label %other [
;       i8 1, label %one
;       i8 2, label %more
;       i8 3, label %more
;     ]
;
;   one:
;     ret i8 5
;
;   more:
;     %b = add i8 %x, 4
;     ret i8 %b
;
;   other:
;     ret i8 0
;   }
;
;   define i8 @mask(i8 %x) {
;     %m = and i8 %x, 3
;     %c = icmp eq i8 %m, 1
;     call void @llvm.assume(i1 %c)
;     ret i8 %x
;   }
;
;   define i8 @only_after(i8 %x) {
;     %a = and i8 %x, 15
;     call void @use(i8 %a)
;     %c = icmp ult i8 %x, 16
;     call void @llvm.assume(i1 %c)
;     ret i8 %a
;   }
;
;   define i1 @frozen(i8 %x, i8 %y) {
;   entry:
;     %s = icmp ult i8 %x, 10
;     %c = freeze i1 %s
;     br i1 %c, label %yes, label %no
;
;   yes:
;     %a = icmp ult i8 %x, 20
;     ret i1 %a
;
;   no:
;     ret i1 false
;   }
declare void @llvm.assume(i1)
declare void @use(i8)

define i8 @one_side(i8 %x, i8 %y) {
entry:
  %c = icmp sgt i8 %x, -1
  br i1 %c, label %yes, label %no
yes:
  %a = sdiv i8 %x, 4
  ret i8 %a
no:
  %b = sdiv i8 %x, 4
  ret i8 %b
}

define i1 @implied(i8 %x, i8 %y) {
entry:
  %c = icmp ult i8 %x, 10
  br i1 %c, label %yes, label %no
yes:
  %a = icmp ult i8 %x, 20
  ret i1 %a
no:
  %b = icmp ult i8 %x, 20
  ret i1 %b
}

define i1 @related(i8 %x, i8 %y) {
entry:
  %c = icmp ult i8 %x, %y
  br i1 %c, label %yes, label %no
yes:
  %a = icmp ne i8 %y, %x
  ret i1 %a
no:
  %b = icmp ugt i8 %y, %x
  ret i1 %b
}

define i8 @both(i8 %x, i8 %y) {
entry:
  %s = icmp ult i8 %x, 8
  %t = icmp eq i8 %y, 7
  %c = select i1 %s, i1 %t, i1 false
  br i1 %c, label %yes, label %no
yes:
  %a = and i8 %x, %y
  ret i8 %a
no:
  %b = and i8 %x, %y
  ret i8 %b
}

define i8 @neither(i8 %x, i8 %y) {
entry:
  %s = icmp ugt i8 %x, 7
  %t = icmp eq i8 %y, 0
  %c = or i1 %s, %t
  br i1 %c, label %yes, label %no
yes:
  ret i8 %x
no:
  %b = lshr i8 %x, 3
  ret i8 %b
}

define i8 @again(i1 %c) {
entry:
  br i1 %c, label %yes, label %no
yes:
  br i1 %c, label %no, label %never
never:
  ret i8 1
no:
  ret i8 2
}

define i1 @after_the_join(i8 %x) {
entry:
  %c = icmp ult i8 %x, 10
  br i1 %c, label %yes, label %join
yes:
  br label %join
join:
  %r = icmp ult i8 %x, 20
  ret i1 %r
}

define i8 @cases(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 1, label %one  i8 2, label %more  i8 3, label %more ]
one:
  %a = add i8 %x, 4
  ret i8 %a
more:
  %b = add i8 %x, 4
  ret i8 %b
other:
  %c = icmp eq i8 %x, 2
  %d = zext i1 %c to i8
  ret i8 %d
}

define i8 @mask(i8 %x) {
  %m = and i8 %x, 3
  %c = icmp eq i8 %m, 1
  call void @llvm.assume(i1 %c)
  %r = or i8 %x, 1
  ret i8 %r
}

define i8 @only_after(i8 %x) {
  %a = and i8 %x, 15
  call void @use(i8 %a)
  %c = icmp ult i8 %x, 16
  call void @llvm.assume(i1 %c)
  %r = and i8 %x, 15
  ret i8 %r
}

define i1 @frozen(i8 %x, i8 %y) {
entry:
  %s = icmp ult i8 %x, 10
  %c = freeze i1 %s
  br i1 %c, label %yes, label %no
yes:
  %a = icmp ult i8 %x, 20
  ret i1 %a
no:
  ret i1 false
}
