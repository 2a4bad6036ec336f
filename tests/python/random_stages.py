"""Seeded stages of references, instances of both kinds, collections, subsets, visibility, purposes and animation."""

import itertools

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade, Vt

TIMES = (1, 2, 4)
POINTS = np.array([(-1, 0, 0), (0, 0, 0), (1, 0, 0), (-1, 1, 0), (0, 1, 0), (1, 1, 0)], "f4")
FACES = [(0, 1, 4, 3), (1, 2, 5, 4)]


def vectors(values):
    return Vt.Vec3fArray.FromNumpy(np.asarray(values, "f4"))


class RandomStage:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.names = itertools.count()
        self.stage = Usd.Stage.CreateInMemory()
        self.materials = [self.material("") for _ in range(2)]
        self.assets, self.spares = [], []
        for _ in range(self.random.integers(1, 4)):
            asset = self.stage.CreateClassPrim(self.below("", "Asset"))
            asset.SetTypeName("Xform")
            self.fill(asset, [self.material(asset.GetPath())], 2)
            self.assets.append(asset.GetPath())
        self.spares = [self.add("/Shelf", self.materials, 1).GetPath()]
        self.stage.GetPrimAtPath("/Shelf").SetSpecifier(Sdf.SpecifierOver)
        self.fill(self.stage.DefinePrim("/World", "Xform"), self.materials, 3)

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def below(self, parent, kind):
        return f"{parent}/{kind}{next(self.names)}"

    def material(self, parent):
        material = UsdShade.Material.Define(self.stage, self.below(parent, "Material"))
        shader = UsdShade.Shader.Define(self.stage, material.GetPath().AppendChild("Surface"))
        shader.CreateIdAttr("UsdPreviewSurface")
        shader.CreateInput("diffuseColor", Sdf.ValueTypeNames.Color3f).Set(tuple(self.random.uniform(0.3, 1, 3)))
        material.CreateSurfaceOutput().ConnectToSource(shader.ConnectableAPI(), "surface")
        return material

    def animate(self, attribute, make, probability=0.25):
        attribute.Clear()
        for time in TIMES if self.chance(probability) else [Usd.TimeCode.Default()]:
            attribute.Set(make(), time)

    def place(self, prim, may_reset):
        xformable = UsdGeom.Xformable(prim)
        xformable.ClearXformOpOrder()
        self.animate(xformable.AddTranslateOp().GetAttr(), lambda: Gf.Vec3d(*self.random.uniform(-5, 5, 3)))
        xformable.AddRotateXYZOp().Set(Gf.Vec3f(*self.random.uniform(-180, 180, 3)))
        xformable.AddScaleOp().Set(Gf.Vec3f(*self.random.uniform(0.7, 1.3, 3) * self.pick([1, 1, -1])))
        xformable.SetResetXformStack(may_reset and self.chance(0.08))
        if self.chance(0.15):
            self.animate(xformable.CreateVisibilityAttr(), lambda: self.pick(["inherited", "invisible"]), 0.7)
        if self.chance(0.12):
            xformable.CreatePurposeAttr(self.pick(["default", "render", "proxy", "guide"]))

    def bind(self, prim, materials, probability=0.4):
        api = UsdShade.MaterialBindingAPI(prim) if self.chance(0.1) else UsdShade.MaterialBindingAPI.Apply(prim)

        def how():
            strength = "strongerThanDescendants" if self.chance(0.2) else "weakerThanDescendants"
            return {"bindingStrength": strength, "materialPurpose": self.pick(["", "", "", "full", "preview"])}

        while self.chance(probability):
            api.Bind(self.pick(materials), **how())
            probability /= 2
        inside = [
            each.GetPath() for each in Usd.PrimRange(prim, Usd.TraverseInstanceProxies(Usd.PrimAllPrimsPredicate))
        ]
        while len(inside) > 1 and self.chance(0.3):
            collection = Usd.CollectionAPI.Apply(prim, f"set{next(self.names)}")
            collection.CreateIncludesRel().SetTargets(list({self.pick(inside) for _ in range(3)}))
            if self.chance(0.3):
                collection.CreateExcludesRel().SetTargets([self.pick(inside)])
            if self.chance(0.2):
                collection.CreateExpansionRuleAttr("explicitOnly")
            api.Bind(collection, self.pick(materials), **how())

    def mesh(self, parent, materials):
        mesh = UsdGeom.Mesh.Define(self.stage, self.below(parent, "Mesh"))
        mesh.CreateSubdivisionSchemeAttr("none")
        mesh.CreateFaceVertexCountsAttr([4, 4])
        mesh.CreateFaceVertexIndicesAttr([corner for face in FACES for corner in face])
        self.animate(mesh.CreatePointsAttr(), lambda: vectors(POINTS + self.random.uniform(-1, 1, 3)))
        if mesh.GetPointsAttr().GetNumTimeSamples() and self.chance(0.5):
            self.animate(mesh.CreateVelocitiesAttr(), lambda: vectors(0 * POINTS + self.random.uniform(-30, 30, 3)), 1)
        for family in ("materialBind", "other"):
            if self.chance(0.3):
                subset = UsdGeom.Subset.CreateGeomSubset(mesh, family, "face", [0], family)
                self.animate(subset.GetIndicesAttr(), lambda: [int(self.random.integers(2))])
                self.bind(subset.GetPrim(), materials, 0.8)
        return mesh.GetPrim()

    def instancer(self, parent, materials, depth):
        instancer = UsdGeom.PointInstancer.Define(self.stage, self.below(parent, "Instancer"))
        scope = self.stage.DefinePrim(self.below(instancer.GetPath(), "Prototypes"), "Scope")
        self.bind(scope, materials, 0.2)
        targets = [self.add(scope.GetPath(), materials, depth - 1).GetPath() for _ in range(self.random.integers(1, 3))]
        targets += self.spares if self.chance(0.3) else []
        instancer.CreatePrototypesRel().SetTargets(targets)
        count = int(self.random.integers(1, 4))

        def spread(reach):
            return lambda: vectors(self.random.uniform(-reach, reach, (count, 3)))

        def turns():
            return [Gf.Quath(Gf.Quatd(*self.random.normal(size=4)).GetNormalized()) for _ in range(count)]

        self.animate(
            instancer.CreateProtoIndicesAttr(), lambda: self.random.integers(len(targets), size=count).tolist()
        )
        self.animate(instancer.CreatePositionsAttr(), spread(5), 0.5)
        self.animate(instancer.CreateOrientationsAttr(), turns, 0.4)
        instancer.CreateScalesAttr(vectors(self.random.uniform(0.7, 1.3, (count, 3))))
        if instancer.GetPositionsAttr().GetNumTimeSamples() and self.chance(0.5):
            self.animate(instancer.CreateVelocitiesAttr(), spread(30), 1)
        if instancer.GetOrientationsAttr().GetNumTimeSamples() and self.chance(0.5):
            self.animate(instancer.CreateAngularVelocitiesAttr(), spread(900), 1)
        if self.chance(0.2):
            self.animate(instancer.CreateInvisibleIdsAttr(), lambda: [int(self.random.integers(count))])
        return instancer.GetPrim()

    def add(self, parent, materials, depth):
        kind = self.pick(["mesh", "group", "instancer", "reference", "reference"][: 5 if self.assets else 3])
        if depth <= 0 or kind == "mesh":
            prim = self.mesh(parent, materials)
        elif kind == "instancer":
            prim = self.instancer(parent, materials, depth)
        else:
            prim = self.stage.DefinePrim(self.below(parent, kind), "Xform")
            if kind == "group":
                return self.fill(prim, materials, depth - 1)
            prim.GetReferences().AddInternalReference(self.pick(self.assets))
            prim.SetInstanceable(self.chance(0.75))
        self.place(prim, may_reset=True)
        self.bind(prim, materials)
        return prim

    def fill(self, prim, materials, depth):
        for _ in range(self.random.integers(1, 4)):
            self.add(prim.GetPath(), materials, depth)
        self.place(prim, may_reset=False)
        self.bind(prim, materials)
        return prim

    def edit(self):
        """Changes any prim that can be authored, those of assets too."""
        prims = [prim for prim in self.stage.TraverseAll() if prim.IsA(UsdGeom.Xformable) and prim.IsActive()]
        prim = self.pick(prims)
        match self.random.integers(6):
            case 0:
                self.place(prim, may_reset=True)
            case 1:
                self.bind(prim, self.materials, 1)
            case 2 if prim.GetPath().pathElementCount > 1:
                prim.SetActive(False)
            case 3:
                prim.SetInstanceable(not prim.IsInstanceable())
            case 4:
                self.stage.RemovePrim(self.pick(self.materials).GetPath())
                self.materials = [each for each in self.materials if each] + [self.material("")]
            case _:
                self.add("/World", self.materials, 2)
