/** <module> Terms that contain themselves */

:- module(hornbox_factoring,
          [ shared_parts/3              % +Term, -Skeleton, -Parts
          ]).

%!  shared_parts(+Term, -Skeleton, -Parts:list) is det.
%   Skeleton has a variable for each compound that Term holds twice, and Parts are Variable = Compound.
%   Term itself is changed, until backtracking.
shared_parts(Term, Skeleton, Parts) :-
    '$factorize_term'(Term, Skeleton, Parts).
