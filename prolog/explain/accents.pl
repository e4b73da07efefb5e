/** <module> Unicode's two spellings of an accented letter

"é" is one character, or "e" and a combining mark. The guest has no library(unicode), so this has the
canonical pairs of the Latin, Greek, Cyrillic and Japanese scripts, and the rule for Korean.
*/

:- module(hornbox_accents,
          [ decomposed/2,               % +Codes, -Decomposed
            composed/2,                 % +Codes, -Composed
            is_accent/1                 % +Code
          ]).
:- use_module(library(lists), [append/3]).

%!  decomposed(+Codes, -Decomposed) is det.
decomposed([], []).
decomposed([Code|Codes], Decomposed) :-
    (   Code >= 0xC0,
        parts(Code, Base, Mark)
    ->  decomposed([Base], First),
        append(First, [Mark|More], Decomposed)
    ;   Decomposed = [Code|More]
    ),
    decomposed(Codes, More).

%!  composed(+Codes, -Composed) is det.
composed([], Composed) =>
    Composed = [].
composed([Base, Mark|Codes], Composed), Mark >= 0x300, joined(Base, Mark, Code) =>
    composed([Code|Codes], Composed).
composed([Code|Codes], Composed) =>
    Composed = [Code|More],
    composed(Codes, More).

%!  is_accent(+Code) is semidet.
is_accent(Code) :-
    between(0x300, 0x36F, Code).

parts(Code, Base, Mark), between(0xAC00, 0xD7A3, Code) =>
    Syllable is Code - 0xAC00,
    divmod(Syllable, 28, Open, Final),
    (   Final > 0
    ->  Base is Code - Final,
        Mark is 0x11A7 + Final
    ;   Base is 0x1100 + Open // 21,
        Mark is 0x1161 + Open mod 21
    ).
parts(Code, Base, Mark) =>
    pairs(Mark, Bases, Accented),
    in_step(Accented-Code, Bases-Base).

joined(Base, Mark, Code), between(0x1100, 0x1112, Base), between(0x1161, 0x1175, Mark) =>
    Code is 0xAC00 + ((Base - 0x1100) * 21 + Mark - 0x1161) * 28.
joined(Base, Mark, Code), between(0xAC00, 0xD7A3, Base), between(0x11A8, 0x11C2, Mark) =>
    Code is Base + Mark - 0x11A7.
joined(Base, Mark, Code) =>
    pairs(Mark, Bases, Accented),
    in_step(Bases-Base, Accented-Code).

in_step(Known-Code, Other-Twin) :-
    char_code(Char, Code),
    sub_string(Known, Before, 1, _, Char),
    succ(Before, Position),
    string_code(Position, Other, Twin).

%   A mark, some letters, and those letters with the mark.
pairs(0x0300, "AEIOUaeiouÜüNnЕИеиĒēŌōWwÂâĂăÊêÔôƠơƯưYy",
              "ÀÈÌÒÙàèìòùǛǜǸǹЀЍѐѝḔḕṐṑẀẁẦầẰằỀềỒồỜờỪừỲỳ").
pairs(0x0301, "AEIOUYaeiouyCcLlNnRrSsZzÜüGgÅåÆæØø¨ΑΕΗΙΟΥΩϊαεηιϋου",
              "ÁÉÍÓÚÝáéíóúýĆćĹĺŃńŔŕŚśŹźǗǘǴǵǺǻǼǽǾǿ΅ΆΈΉΊΌΎΏΐάέήίΰόύ").
pairs(0x0301, "ωϒГКгкÇçĒēÏïKkMmÕõŌōPpŨũWwÂâĂăÊêÔôƠơƯư",
              "ώϓЃЌѓќḈḉḖḗḮḯḰḱḾḿṌṍṒṓṔṕṸṹẂẃẤấẮắẾếỐốỚớỨứ").
pairs(0x0302, "AEIOUaeiouCcGgHhJjSsWwYyZzẠạẸẹỌọ",
              "ÂÊÎÔÛâêîôûĈĉĜĝĤĥĴĵŜŝŴŵŶŷẐẑẬậỆệỘộ").
pairs(0x0303, "ANOanoIiUuVvÂâĂăEeÊêÔôƠơƯưYy",
              "ÃÑÕãñõĨĩŨũṼṽẪẫẴẵẼẽỄễỖỗỠỡỮữỸỹ").
pairs(0x0304, "AaEeIiOoUuÜüÄäȦȧÆæǪǫÖöÕõȮȯYyИиУуGgḶḷṚṛ",
              "ĀāĒēĪīŌōŪūǕǖǞǟǠǡǢǣǬǭȪȫȬȭȰȱȲȳӢӣӮӯḠḡḸḹṜṝ").
pairs(0x0306, "AaEeGgIiOoUuУИиуЖжАаЕеȨȩẠạ",
              "ĂăĔĕĞğĬĭŎŏŬŭЎЙйўӁӂӐӑӖӗḜḝẶặ").
pairs(0x0307, "CcEeGgIZzAaOoBbDdFfHhMmNnPpRrSsŚśŠšṢṣTtWwXxYyſ",
              "ĊċĖėĠġİŻżȦȧȮȯḂḃḊḋḞḟḢḣṀṁṄṅṖṗṘṙṠṡṤṥṦṧṨṩṪṫẆẇẊẋẎẏẛ").
pairs(0x0308, "AEIOUaeiouyYΙΥιυϒЕІеіАаӘәЖжЗзИиОоӨөЭэУуЧчЫыHhÕõŪūW",
              "ÄËÏÖÜäëïöüÿŸΪΫϊϋϔЁЇёїӒӓӚӛӜӝӞӟӤӥӦӧӪӫӬӭӰӱӴӵӸӹḦḧṎṏṺṻẄ").
pairs(0x0308, "wXxt", "ẅẌẍẗ").
pairs(0x0309, "AaÂâĂăEeÊêIiOoÔôƠơUuƯưYy",
              "ẢảẨẩẲẳẺẻỂểỈỉỎỏỔổỞởỦủỬửỶỷ").
pairs(0x030A, "AaUuwy", "ÅåŮůẘẙ").
pairs(0x030B, "OoUuУу", "ŐőŰűӲӳ").
pairs(0x030C, "CcDdEeLlNnRrSsTtZzAaIiOoUuÜüGgKkƷʒjHh",
              "ČčĎďĚěĽľŇňŘřŠšŤťŽžǍǎǏǐǑǒǓǔǙǚǦǧǨǩǮǯǰȞȟ").
pairs(0x030F, "AaEeIiOoRrUuѴѵ",
              "ȀȁȄȅȈȉȌȍȐȑȔȕѶѷ").
pairs(0x0311, "AaEeIiOoRrUu", "ȂȃȆȇȊȋȎȏȒȓȖȗ").
pairs(0x031B, "OoUu", "ƠơƯư").
pairs(0x0323, "BbDdHhKkLlMmNnRrSsTtVvWwZzAaEeIiOoƠơUuƯưYy",
              "ḄḅḌḍḤḥḲḳḶḷṂṃṆṇṚṛṢṣṬṭṾṿẈẉẒẓẠạẸẹỊịỌọỢợỤụỰựỴỵ").
pairs(0x0324, "Uu", "Ṳṳ").
pairs(0x0325, "Aa", "Ḁḁ").
pairs(0x0326, "SsTt", "ȘșȚț").
pairs(0x0327, "CcGgKkLlNnRrSsTtEeDdHh",
              "ÇçĢģĶķĻļŅņŖŗŞşŢţȨȩḐḑḨḩ").
pairs(0x0328, "AaEeIiUuOo", "ĄąĘęĮįŲųǪǫ").
pairs(0x032D, "DdEeLlNnTtUu", "ḒḓḘḙḼḽṊṋṰṱṶṷ").
pairs(0x032E, "Hh", "Ḫḫ").
pairs(0x0330, "EeIiUu", "ḚḛḬḭṴṵ").
pairs(0x0331, "BbDdKkLlNnRrTtZzh",
              "ḆḇḎḏḴḵḺḻṈṉṞṟṮṯẔẕẖ").
pairs(0x3099, "かきくけこさしすせそたちつてとはひふへほうゝカキク",
              "がぎぐげござじずぜぞだぢづでどばびぶべぼゔゞガギグ").
pairs(0x3099, "ケコサシスセソタチツテトハヒフヘホウワヰヱヲヽ",
              "ゲゴザジズゼゾダヂヅデドバビブベボヴヷヸヹヺヾ").
pairs(0x309A, "はひふへほハヒフヘホ", "ぱぴぷぺぽパピプペポ").
