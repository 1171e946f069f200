package allot.classad;

import static allot.classad.Value.ERROR;

/** Finds a built-in function by its lower-case name. A family is loaded when it is first called. */
final class Functions {
  private Functions() {}

  static Value call(String name, Arguments args) {
    return switch (name) {
      case "ifthenelse" -> ifThenElse(args);
      case "time" -> args.count() == 0 ? Value.of(args.evaluation.now) : ERROR;
      case "isundefined" -> hasType(args, "undefined");
      case "iserror" -> hasType(args, "error");
      case "isstring" -> hasType(args, "string");
      case "isinteger" -> hasType(args, "integer");
      case "isreal" -> hasType(args, "real");
      case "isboolean" -> hasType(args, "boolean");
      case "islist" -> hasType(args, "list");
      case "isclassad" -> hasType(args, "ad");
      case "isabstime" -> hasType(args, "abstime");
      case "isreltime" -> hasType(args, "reltime");
      case "int" -> NumberFunctions.toInteger(args.only(), args.evaluation);
      case "real" -> NumberFunctions.toReal(args.only(), args.evaluation);
      case "bool" -> NumberFunctions.toBoolean(args.only());
      case "floor", "ceiling", "ceil", "round" -> NumberFunctions.round(name, args);
      case "pow" -> NumberFunctions.pow(args);
      case "quantize" -> NumberFunctions.quantize(args);
      case "random" -> NumberFunctions.random(args);
      case "min", "max", "sum", "avg" -> NumberFunctions.aggregate(name, args);
      case "member" -> ListFunctions.member(args, Expr.Operator.EQUAL);
      case "identicalmember" -> ListFunctions.member(args, Expr.Operator.IS);
      case "anycompare" -> ListFunctions.compare(args, true);
      case "allcompare" -> ListFunctions.compare(args, false);
      case "size" -> ListFunctions.size(args);
      case "eval" -> ScopeFunctions.eval(args);
      case "unparse" -> ScopeFunctions.unparse(args);
      case "unresolved" -> ScopeFunctions.unresolved(args);
      case "countmatches" -> ScopeFunctions.inEachContext(args, true);
      case "evalineachcontext" -> ScopeFunctions.inEachContext(args, false);
      case "debug" -> args.only();
      default -> onStrings(name, args);
    };
  }

  private static Value onStrings(String name, Arguments args) {
    return switch (name) {
      case "string" -> StringFunctions.toText(args.only(), args.evaluation);
      case "strcat" -> StringFunctions.strcat(args);
      case "join" -> StringFunctions.join(args);
      case "substr" -> StringFunctions.substr(args);
      case "toupper" -> StringFunctions.changeCase(args, true);
      case "tolower" -> StringFunctions.changeCase(args, false);
      case "strcmp" -> StringFunctions.compare(args, false);
      case "stricmp" -> StringFunctions.compare(args, true);
      case "split" -> StringListFunctions.split(args);
      case "splitusername" -> StringListFunctions.splitAtSign(args, true);
      case "splitslotname" -> StringListFunctions.splitAtSign(args, false);
      case "stringlistsize" -> StringListFunctions.size(args);
      case "stringlistmember" -> StringListFunctions.member(args, false);
      case "stringlistimember" -> StringListFunctions.member(args, true);
      case "stringlistsubsetmatch" -> StringListFunctions.subset(args, false);
      case "stringlistisubsetmatch" -> StringListFunctions.subset(args, true);
      case "stringlistsintersect" -> StringListFunctions.intersect(args);
      case "stringlistsum", "stringlistavg", "stringlistmin", "stringlistmax" ->
          StringListFunctions.aggregate(name, args);
      case "regexp" -> RegexFunctions.matches(args);
      case "regexpmember" -> RegexFunctions.member(args);
      case "stringlist_regexpmember" -> RegexFunctions.stringListMember(args);
      case "regexps" -> RegexFunctions.substitute(args, "");
      case "replace" -> RegexFunctions.substitute(args, "f");
      case "replaceall" -> RegexFunctions.substitute(args, "fg");
      case "versioncmp" -> VersionFunctions.compare(args);
      case "versioneq" -> VersionFunctions.test(args, Expr.Operator.EQUAL);
      case "versionlt" -> VersionFunctions.test(args, Expr.Operator.LESS);
      case "versionle" -> VersionFunctions.test(args, Expr.Operator.LESS_OR_EQUAL);
      case "versiongt" -> VersionFunctions.test(args, Expr.Operator.GREATER);
      case "versionge" -> VersionFunctions.test(args, Expr.Operator.GREATER_OR_EQUAL);
      case "version_in_range" -> VersionFunctions.inRange(args);
      default -> onTimesAndJobs(name, args);
    };
  }

  private static Value onTimesAndJobs(String name, Arguments args) {
    return switch (name) {
      case "abstime" -> TimeFunctions.absolute(args);
      case "reltime" -> TimeFunctions.relative(args);
      case "currenttime", "daytime", "timezoneoffset" -> TimeFunctions.present(name, args);
      case "splittime" -> TimeFunctions.split(args);
      case "formattime" -> TimeFunctions.format(args);
      case "interval" -> TimeFunctions.interval(args);
      case "getyear",
          "getmonth",
          "getdayofyear",
          "getdayofmonth",
          "getdayofweek",
          "getdays",
          "gethours",
          "getminutes",
          "getseconds" ->
          TimeFunctions.field(name, args);
      case "listtoargs" -> JobFunctions.listToArgs(args);
      case "argstolist" -> JobFunctions.argsToList(args);
      case "envv1tov2" -> JobFunctions.convertEnvironment(args);
      case "mergeenvironment" -> JobFunctions.mergeEnvironment(args);
      case "userhome" -> JobFunctions.userHome(args);
      case "usermap" -> JobFunctions.userMap(args);
      default -> ERROR;
    };
  }

  private static Value ifThenElse(Arguments args) {
    Value condition = args.count() == 3 ? Operators.truth(args.get(0)) : ERROR;
    return condition instanceof Value.Bool holds ? args.get(holds.value() ? 1 : 2) : condition;
  }

  private static Value hasType(Arguments args, String type) {
    return args.count() == 1 ? Value.of(args.get(0).typeName().equals(type)) : ERROR;
  }
}
