/** <module> How a term lies in memory */

:- module(hornbox_factoring,
          [ shared_parts/3,             % +Term, -Skeleton, -Parts
            is_smaller_than/2           % +Cells, @Term
          ]).

%!  shared_parts(+Term, -Skeleton, -Parts:list) is det.
%   Skeleton has a variable for each compound that Term holds twice, and Parts are Variable = Compound.
%   Term itself is changed, until backtracking.
shared_parts(Term, Skeleton, Parts) :-
    '$factorize_term'(Term, Skeleton, Parts).

%!  is_smaller_than(+Cells, @Term) is semidet.
%   It looks at no more than that many.
is_smaller_than(Cells, Term) :-
    '$term_size'(Term, Cells, _).
