% A family tree. Try: cousin(ivy, Who), or ask why not: cousin(ivy, jon).

%! parent(Parent, Child)
parent(ada, ben).
parent(ada, cleo).
parent(ben, ivy).
parent(ben, jon).
parent(cleo, kai).
parent(kai, mia).

%! sibling(A, B): they share a parent.
sibling(A, B) :- parent(Parent, A), parent(Parent, B), A \== B.

%! cousin(A, B): their parents are siblings.
cousin(A, B) :- parent(Aunt, A), parent(Uncle, B), sibling(Aunt, Uncle).

%! ancestor(Old, Young): tabled, so the left recursion ends.
:- table ancestor/2.
ancestor(Old, Young) :- parent(Old, Young).
ancestor(Old, Young) :- ancestor(Old, Middle), parent(Middle, Young).
